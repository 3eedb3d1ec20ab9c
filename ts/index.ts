export { type Benchmark, type BenchOptions, bench } from './bench/bench.js';
export type { CubeMap, MapOptions } from './cube/map.js';
export { createDataset, type DatasetSource, type FeaturesInput, type SpectraInput } from './data/create-dataset.js';
export type { Dataset } from './data/dataset.js';
export { type FolderTable, type FolderTableOptions, folderTable } from './data/folder-table.js';
export type { GradeRule } from './data/grading.js';
export type { InputSpec } from './data/inputs.js';
export type { TableOptions } from './data/options.js';
export { readDataset } from './data/read-dataset.js';
export type { Sample } from './data/sample.js';
export { type DemoOptions, type DemoResult, demo } from './demo/demo.js';
export type { ExplainOptions, Explanation, SampleExplanation } from './explain/explain.js';
export { inspect } from './inspect/inspect.js';
export type { Inspection } from './inspect/inspection.js';
export type { MatrixLike } from './kernels/matrix.js';
export type { Evaluation } from './model/evaluation.js';
export {
  type Abortable,
  type EvaluateOptions,
  type LoadOptions,
  loadModel,
  type Model,
  type StreamOptions,
} from './model/model.js';
export type { Prediction } from './model/prediction.js';
export type { ScoringOptions } from './model/sources.js';
export { type Summary, summarize } from './model/summary.js';
export type { Recipe } from './recipes/recipe.js';
export { recipes } from './recipes/resolve.js';
export { type QueueWorker, startWorker, type WorkerOptions } from './runtime/queue/start-worker.js';
export { type ErrorCode, SpectrogradeError } from './support/errors.js';
export type { Progress } from './support/progress.js';
export { type Compared, type CompareOptions, type Comparison, compare } from './training/compare.js';
export { type Measured, measure } from './training/measure.js';
export type { ClassMetrics, NumberMetrics } from './training/metrics.js';
export { type TrainOptions, train } from './training/train.js';
export type { Validation } from './training/validation.js';
export type { Transfer, TransferOptions } from './transfer/transfer.js';
