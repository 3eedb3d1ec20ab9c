import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDataset } from '../../dist/index.js';
import { applyEach, discriminant, plsFit } from '../../dist/kernels/index.js';
import { rowOf, stackRows, takeRows } from '../../dist/kernels/matrix.js';
import { autoRecipe } from '../../dist/recipes/auto.js';
import { planRecipes } from '../../dist/recipes/plan.js';
import { csvLine } from '../../dist/support/csv-text.js';
import { range } from '../../dist/support/lists.js';
import { assertClose, CLI, time, timeProcess } from '../measure.mjs';
import { onOneCore, timePeer, WORK } from '../peer.mjs';
import { simulatedSpectra } from '../simulated.mjs';

export const chemometricsCases = [
  {
    name: 'PLS-DA, 1-20 components x 5 folds, 201 x 919',
    run() {
      const { x, y } = simulatedSpectra(201, 919);
      const components = range(20).map((index) => index + 1);
      const ours = time(() =>
        range(5).flatMap((fold) => {
          const [test, train] = [true, false].map((side) => range(x.rows).filter((row) => (row % 5 === fold) === side));
          const { models } = plsFit(
            takeRows(x, train),
            train.map((row) => y[row]),
            { components, classes: 3 },
          );
          return applyEach(models, takeRows(x, test));
        }),
      );
      // scikit-learn stops its power iteration early.
      return [
        ['scikit-learn', 30, 0.05],
        ['ikpls', 2, 1e-8],
      ].map(([library, target, tolerance]) => {
        const peer = timePeer('pls_da', { x: x.data, y }, { cols: x.cols, library });
        assertClose(stackRows(ours.result).data, peer.result, tolerance);
        return { peer: library, peerMs: peer.ms, ms: ours.ms, target };
      });
    },
  },
  {
    name: 'NLDA, 240 x 1,577',
    run() {
      const { x, y } = simulatedSpectra(240, 1577, 5);
      const peer = timePeer('nlda', { x: x.data, y }, { cols: x.cols });
      const ours = time(() => discriminant(x, y, { method: 'nlda', classes: 5 }));
      assertClose(ours.result.projection.weights.map(Math.abs), peer.result, 1e-8);
      return [{ peer: 'NumPy thin SVD', peerMs: peer.ms, ms: ours.ms, target: 3 }];
    },
  },
  {
    name: 'auto with nested validation, 300 x 1,000, through the CLI',
    async run() {
      const { x, y } = simulatedSpectra(300, 1000);
      const table = join(WORK, 'auto.csv');
      writeFileSync(
        table,
        [['grade', ...range(x.cols)], ...range(x.rows).map((row) => [y[row], ...rowOf(x, row)])].map(csvLine).join(''),
      );
      const data = await readDataset(table, { target: 'grade' });
      const { sets } = planRecipes([autoRecipe(data)], data.inputs, 'classify');
      const peer = timePeer(
        'auto_fold',
        { x: x.data, y },
        {
          cols: x.cols,
          members: sets.map(({ branches, estimators }) => ({ steps: branches[0].steps, grid: estimators })),
        },
      );
      const ours = timeProcess(
        onOneCore([
          process.execPath,
          CLI,
          'train',
          table,
          '--target',
          'grade',
          '--out',
          join(WORK, 'auto.sgm'),
          '--threads',
          '1',
          '--json',
        ]),
      );
      assertClose([JSON.parse(ours.stdout).validation.accuracy], peer.result, 0.12);
      // Five outer folds and the final, larger fit each take at least as long as the one that is run.
      return [{ peer: 'scikit-learn (one outer fold, times 6)', peerMs: 6 * peer.ms, ms: ours.ms, target: 20 }];
    },
  },
];
