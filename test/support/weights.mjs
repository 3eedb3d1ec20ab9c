import { backbone } from '../../dist/backbones/catalogue.js';
import { ensureWeights } from '../../dist/backbones/weights.js';

/** Without a network, the tests that need weights are skipped. In CI that is a failure. */
export default async function setup({ provide }) {
  const fetched = ['resnet18', 'resnet50'].map((name) => ensureWeights(backbone(name)));
  const failure = await Promise.all(fetched).then(
    () => undefined,
    (error) => error,
  );
  if (failure && process.env.CI) throw failure;
  provide('hasWeights', !failure);
}
