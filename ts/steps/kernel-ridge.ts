import { z } from 'zod';
import { native } from '../native/addon.js';
import { varianceUnit } from './scale.js';
import { estimator } from './step.js';

export const kernelRidge = estimator({
  name: 'kernel-ridge',
  role: 'estimator',
  settings: z.strictObject({ penalty: z.number().min(1e-10), gammaScale: z.number().gt(0) }),
  tuned: { penalty: [1, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6], gammaScale: [0.004, 0.016, 0.0625, 0.25, 1] },
  fit: (input, { penalty, gammaScale }, { target }) =>
    native.kernelRidgeFit(input, target.values, target.classes.length, gammaScale / varianceUnit(input), penalty),
  score: (input, model) => native.kernelRidgePredict(model, input),
  sweep(input, test, grid, { target }) {
    const variance = varianceUnit(input);
    const gammas = grid.map(({ gammaScale }) => gammaScale / variance);
    return native.kernelRidgeGrid(
      input,
      target.values,
      target.classes.length,
      test,
      gammas,
      grid.map(({ penalty }) => penalty),
    );
  },
});
