import { parse } from 'node:path';
import { z } from 'zod';
import { BACKBONE_NAMES, backbone, catalogueName, hasInt8, isOwnFile, USUAL_BACKBONE } from '../backbones/catalogue.js';
import { provider } from '../backbones/device.js';
import type { Embedder } from '../backbones/session.js';
import { checksumOfOwn, ensureOwnFile, ensureWeights, ownFilePath } from '../backbones/weights.js';
import { tableOf } from '../data/frame.js';
import { shielded } from '../native/exit-guard.js';
import { attempt, fail } from '../support/errors.js';
import { keepRecent, range, sum } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';
import type { Fitted } from './apply.js';
import { rowByRow, transform, type Values } from './step.js';

export const backboneSetting = z
  .string()
  .transform((given) => catalogueName(given) ?? given)
  .refine(
    (name) => BACKBONE_NAMES.includes(name) || isOwnFile(name),
    `expected one of ${BACKBONE_NAMES.join(', ')}, or the path of an .onnx file`,
  );

interface State {
  backbone: string;
  sha256: string;
  /** For int8: the largest value of each channel of each layer, over some training images. */
  ranges?: Float32Array;
}

const CALIBRATING_IMAGES = 32;
const KEPT_EMBEDDERS = 8;

const embedders = new Map<string, Embedder>();

async function embedderOf({ backbone: name, sha256, ranges }: State): Promise<Embedder> {
  const key = `${sha256} ${provider()} ${ranges && sum(ranges)}`;
  const embedder =
    embedders.get(key) ??
    (isOwnFile(name)
      ? await (await import('../backbones/own-file.js')).ownFile(ownFilePath(sha256), name)
      : (await import('../backbones/built-in.js')).builtIn(backbone(name), ranges && { int8: ranges }));
  return keepRecent(embedders, key, embedder, KEPT_EMBEDDERS);
}

/** An image that cannot be made is reported with its row when the step is applied. */
async function rangesOn(images: Values['images'], name: string): Promise<Float32Array> {
  const { size, embed } = (await import('../backbones/built-in.js')).builtIn(backbone(name), 'ranges');
  let ranges: Float32Array | undefined;
  for (const row of spreadOver(range(images.rows), CALIBRATING_IMAGES)) {
    const own = await attempt(() => shielded(async () => embed(await images.load(row, size))));
    if ('value' in own) ranges = Float32Array.from(own.value, (value, place) => Math.max(value, ranges?.[place] ?? 0));
  }
  return ranges ?? fail('INVALID_INPUT', 'none of its images can be read, so int8 has no ranges');
}

/** The checksums of the user's own ONNX files that a model's steps run. */
export function ownBackbones(nodes: readonly object[]): string[] {
  const states = (nodes as Fitted[]).filter(({ step }) => step === embed.name).map(({ state }) => state as State);
  return states.filter((state) => isOwnFile(state.backbone)).map(({ sha256 }) => sha256);
}

export const embed = transform({
  name: 'embed',
  role: 'fixed',
  takes: 'images',
  gives: 'table',
  settings: z
    .strictObject({
      backbone: backboneSetting.default(USUAL_BACKBONE),
      precision: z.enum(['float', 'int8']).optional(),
    })
    .refine(({ backbone, precision }) => precision !== 'int8' || hasInt8(backbone), {
      path: ['precision'],
      message: 'expected "float", since only the ResNets have int8',
    }),
  fit: async (images, { backbone: name, precision }): Promise<State> => ({
    backbone: name,
    sha256: isOwnFile(name) ? await checksumOfOwn(name) : backbone(name).sha256,
    ...(precision === 'int8' && { ranges: await rangesOn(images, name) }),
  }),
  async apply(input, state, faults) {
    const { size, features, embed } = await shielded(() => embedderOf(state));
    const prefix = parse(state.backbone).name;
    const data = await rowByRow(input.rows, features, faults, async (row) => embed(await input.load(row, size)));
    return tableOf(
      data,
      range(features).map((feature) => `${prefix}.${feature}`),
    );
  },
  async prepare(step, onProgress, signal) {
    const trained = 'sha256' in step ? step.sha256 : undefined;
    if (isOwnFile(step.backbone)) return ensureOwnFile(step.backbone, trained);
    if (trained && trained !== backbone(step.backbone).sha256)
      fail('BAD_MODEL', `it was trained with other ${step.backbone} weights (SHA-256 ${trained}); train it again`);
    await ensureWeights(backbone(step.backbone), onProgress, signal);
  },
  whyNotFinite: 'the backbone gives values that are not numbers for it',
});
