import { absorbance } from './absorbance.js';
import { augment } from './augment.js';
import { boost } from './boost.js';
import { cart } from './cart.js';
import { colorTexture } from './color-texture.js';
import { bimodalNet, cnn1d } from './convolutional.js';
import { crop } from './crop.js';
import { decorrelate } from './decorrelate.js';
import { dense } from './dense.js';
import { derivative } from './derivative.js';
import { deskew } from './deskew.js';
import { discriminants } from './discriminants.js';
import { embed } from './embed.js';
import { equalize } from './equalize.js';
import { field } from './field.js';
import { forest } from './forest.js';
import { forestRfe } from './forest-rfe.js';
import { frame } from './frame.js';
import { histogram } from './histogram.js';
import { kennardStone } from './kennard-stone.js';
import { kernelRidge } from './kernel-ridge.js';
import { knn } from './knn.js';
import { l2 } from './l2.js';
import { labelNoise } from './label-noise.js';
import { lda } from './lda.js';
import { minMax } from './min-max.js';
import { mlp } from './mlp.js';
import { movingAverage } from './moving-average.js';
import { msc } from './msc.js';
import { oneHot } from './one-hot.js';
import { pca } from './pca.js';
import { pls } from './pls.js';
import { ridge } from './ridge.js';
import { savgol } from './savgol.js';
import { screen } from './screen.js';
import { segment } from './segment.js';
import { shape } from './shape.js';
import { snv } from './snv.js';
import { spa } from './spa.js';
import { spearman } from './spearman.js';
import { standardize } from './standardize.js';
import type { Step } from './step.js';
import { subsample } from './subsample.js';
import { superpixels } from './superpixels.js';
import { svm } from './svm.js';
import { svmRfe } from './svm-rfe.js';
import { transfer } from './transfer.js';
import { trimNoise } from './trim-noise.js';

const all: Step[] = [
  ...[crop, trimNoise, absorbance, savgol, movingAverage, derivative, snv, msc, l2, screen, histogram],
  ...[field, embed, segment, colorTexture, shape, frame, augment, labelNoise],
  ...[superpixels, kennardStone, subsample],
  ...[
    oneHot,
    standardize,
    minMax,
    deskew,
    decorrelate,
    equalize,
    pca,
    dense,
    ...discriminants,
    spa,
    spearman,
    svmRfe,
    forestRfe,
  ],
  ...[pls, lda, ridge, svm, kernelRidge, knn, cart, forest, boost, mlp, cnn1d, bimodalNet],
];

export const STEPS: ReadonlyMap<string, Step> = new Map(all.map((step) => [step.name, step]));

const affine: Step[] = [
  ...[crop, trimNoise, savgol, movingAverage, derivative, standardize, minMax, decorrelate, equalize, pca],
  ...[...discriminants, spa, spearman, svmRfe, forestRfe, pls, lda, ridge],
];

/** Whether what a step gives, once it is fitted, is a linear function of what it takes, plus a constant. */
export function isAffine(name: string): boolean {
  return name === transfer.name || affine.includes(STEPS.get(name) as Step);
}

/** For names that a checked recipe or model holds. */
export function stepNamed<Kind extends Step>(name: string): Kind {
  return (name === transfer.name ? transfer : STEPS.get(name)) as Kind;
}
