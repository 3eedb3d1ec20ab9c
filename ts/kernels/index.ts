// `spectrograde/kernels`: synchronous, on the calling thread, with neither ONNX Runtime nor sharp.
export { type ErrorCode, SpectrogradeError } from '../support/errors.js';
export * from './linear.js';
export type { Matrix, MatrixLike, Vector } from './matrix.js';
export * from './neural.js';
export {
  halve,
  type Pixels,
  photoFeatureNames,
  photoFeatures,
  type Rectangle,
  redRatioAndCircularity,
  type Segmentation,
  type SegmentOptions,
  type Subject,
  segment,
  square,
  turn,
} from './photos.js';
export * from './shap.js';
export * from './spectra.js';
export * from './statistics.js';
export * from './superpixels.js';
export * from './svm.js';
export * from './trees.js';
