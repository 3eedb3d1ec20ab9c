import { z } from 'zod';
import { BACKBONE_NAMES, backbone } from '../backbones/catalogue.js';
import { embedImage } from '../backbones/session.js';
import { ensureWeights } from '../backbones/weights.js';
import { tableOf } from '../data/frame.js';
import { fail } from '../support/errors.js';
import { range } from '../support/lists.js';
import { rowByRow, transform } from './step.js';

export const embed = transform({
  name: 'embed',
  role: 'fixed',
  takes: 'images',
  gives: 'table',
  settings: z.strictObject({ backbone: z.enum(BACKBONE_NAMES).default('resnet18') }),
  fit: (_, settings) => ({ backbone: settings.backbone, sha256: backbone(settings.backbone).sha256 }),
  async apply(input, state, faults) {
    const names = range(backbone(state.backbone).features).map((feature) => `${state.backbone}.${feature}`);
    const data = await rowByRow(input.rows, names.length, faults, async (row) =>
      embedImage(state.backbone, await input.load(row)),
    );
    return tableOf(data, names);
  },
  async prepare(step, onProgress) {
    if ('sha256' in step && step.sha256 !== backbone(step.backbone).sha256) {
      fail('BAD_MODEL', `it was trained with other ${step.backbone} weights (SHA-256 ${step.sha256}); train it again`);
    }
    await ensureWeights(backbone(step.backbone), onProgress);
  },
});
