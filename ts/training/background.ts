import type { Dataset } from '../data/dataset.js';
import { takeRows } from '../kernels/matrix.js';
import type { BackgroundTable } from '../model/fitted.js';
import { withAncestors } from '../recipes/plan.js';
import { stepNamed } from '../steps/registry.js';
import type { Transform } from '../steps/step.js';
import { range } from '../support/lists.js';
import { spreadOver } from '../support/spread.js';
import type { Study } from './fold.js';

const ROWS = 50;

/**
 * Training rows spread evenly over the target, for explanations to compare with: their tables of numbers, and the
 * features that training took from their photos and fields. `used` are the plan's nodes that the model keeps.
 */
export function backgroundOf(
  { plan, tables, target }: Study,
  { samples, size }: Dataset,
  used: number[],
  excluded: number[],
): BackgroundTable[] {
  const screened = new Set(excluded);
  const kept = range(size).filter((row) => !screened.has(row));
  const rows = spreadOver(
    kept.sort((a, b) => target.values[a] - target.values[b]),
    ROWS,
  );
  const isCostly = (node: number): boolean =>
    withAncestors(plan, [node]).some((earlier) => {
      const { step } = plan.nodes[earlier];
      return step !== undefined && stepNamed<Transform>(step.step).takes !== 'table';
    });
  return used.flatMap((planned, node): BackgroundTable[] => {
    const { input, step } = plan.nodes[planned];
    const frame = samples.inputs.find(({ spec }) => spec.name === input)?.frame;
    if (!step) return frame?.kind === 'table' ? [{ node, data: takeRows(frame, rows).data }] : [];
    const table = tables.get(planned);
    return table && isCostly(planned) ? [{ node, data: takeRows(table, rows).data, names: table.names }] : [];
  });
}
