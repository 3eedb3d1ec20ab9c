import { parse } from 'node:path';
import { z } from 'zod';
import { BACKBONE_NAMES, backbone, catalogueName, isOwnFile } from '../backbones/catalogue.js';
import type { Embedder } from '../backbones/session.js';
import { checksumOfOwn, ensureOwnFile, ensureWeights, ownFilePath } from '../backbones/weights.js';
import { tableOf } from '../data/frame.js';
import { shielded } from '../native/exit-guard.js';
import { fail } from '../support/errors.js';
import { range } from '../support/lists.js';
import { rowByRow, transform } from './step.js';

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
}

const embedders = new Map<string, Embedder>();

async function embedderOf({ backbone: name, sha256 }: State): Promise<Embedder> {
  const embedder =
    embedders.get(sha256) ??
    (isOwnFile(name)
      ? await (await import('../backbones/own-file.js')).ownFile(ownFilePath(sha256), name)
      : (await import('../backbones/built-in.js')).builtIn(backbone(name)));
  embedders.set(sha256, embedder);
  return embedder;
}

export const embed = transform({
  name: 'embed',
  role: 'fixed',
  takes: 'images',
  gives: 'table',
  settings: z.strictObject({ backbone: backboneSetting.default('resnet18') }),
  fit: async (_, { backbone: name }): Promise<State> => ({
    backbone: name,
    sha256: isOwnFile(name) ? await checksumOfOwn(name) : backbone(name).sha256,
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
