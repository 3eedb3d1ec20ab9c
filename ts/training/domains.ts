// Which tables of a model are checked for outliers.
import type { Dataset } from '../data/dataset.js';
import type { Table } from '../data/frame.js';
import { type InputSpec, inputTable } from '../data/inputs.js';
import { takeRows } from '../kernels/matrix.js';
import type { Scorer } from '../model/fitted.js';
import { planScoring } from '../model/scoring.js';
import type { Fitted } from '../steps/apply.js';
import { range } from '../support/lists.js';
import { counted, listed } from '../support/text.js';
import type { Domain } from '../trust/domain.js';
import { type DomainTask, evenlyByClass } from '../trust/limits.js';
import type { Run } from './search.js';
import type { NestedSplit } from './splits.js';

const MOST_ROWS = 4000;
/** Not derivatives, after which any smooth spectrum can pass for the training ones. */
const CLEANING = ['superpixels', 'crop', 'trim-noise', 'absorbance', 'snv', 'msc', 'l2'];

type View = Pick<Domain, 'input' | 'node'> & Pick<DomainTask, 'table' | 'steps' | 'names' | 'hasOneUnit'>;

/** A spectrum is checked after the cleaning that all its readers share, so that what they all ignore is no outlier. */
function cleaned({ nodes, members }: Scorer, root: number): Pick<View, 'node' | 'steps'> {
  const steps: Fitted[] = [];
  for (let node = root; ; ) {
    const children = nodes.filter((child) => 'parent' in child && child.parent === node) as Fitted[];
    const isShared = children.length === 1 && !members.some(({ leaves }) => leaves.includes(node));
    if (!isShared || !CLEANING.includes(children[0].step)) return { node, steps };
    steps.push(children[0]);
    node = nodes.indexOf(children[0] as Scorer['nodes'][number]);
  }
}

function viewsOf({ study }: Run, { samples }: Dataset, scorer: Scorer, used: number[]): View[] {
  const { nodes } = planScoring(scorer);
  return used.flatMap((planned, node): View[] => {
    const { input, step } = study.plan.nodes[planned];
    const { spec, frame } = samples.inputs.find(({ spec }) => spec.name === input) as { spec: InputSpec; frame: Table };
    if (spec.kind === 'photo') {
      // Only the features that scoring computes anyway.
      const [table, { names }] = [study.tables.get(planned), ((nodes[node] as Fitted).state ?? {}) as Partial<Table>];
      return table ? [{ input, node, table, steps: [], names, hasOneUnit: step?.step === 'embed' }] : [];
    }
    if (step) return [];
    const table = inputTable(spec, frame.data);
    if (spec.kind === 'spectrum') return [{ input, table, hasOneUnit: true, ...cleaned(scorer, node) }];
    const names = table.names.filter((_, column) => !spec.categories?.[column]);
    return names.length > 0 ? [{ input, node, table, steps: [], names, hasOneUnit: false }] : [];
  });
}

/** `used` are the plan's nodes that the model keeps. */
export function domainsOf(
  run: Run,
  data: Dataset,
  { inner }: NestedSplit,
  { scorer, used, notes }: { scorer: Scorer; used: number[]; notes: Set<string> },
): Promise<Domain[]> {
  const { target, groups } = run.study;
  const classOf = (row: number): number => (target.task === 'classify' ? target.values[row] : 0);
  const rows = evenlyByClass(range(data.size), classOf, MOST_ROWS);
  const foldOf = new Map(inner.flatMap(({ test }, fold) => test.map((row) => [row, fold])));
  const views = viewsOf(run, data, scorer, used);
  const design = {
    strata: rows.map(classOf),
    groups: rows.map((row) => groups[row]),
    folds: rows.map((row) => foldOf.get(row) ?? -1),
    domains: views.length,
  };
  return Promise.all(
    views.map(async ({ input, node, ...view }) => {
      const task = { ...view, ...design, table: takeRows(view.table, rows) };
      const { gross, ...fitted } = await run.workers.run('fitDomain', task);
      if (gross.length > 0)
        notes.add(
          `${counted(gross.length, 'row is', 'rows are')} far from all others in "${input}", and did not set its outlier limits: ${listed(gross.map((place) => data.ids[rows[place]]))}`,
        );
      return { input, node, names: view.names, ...fitted };
    }),
  );
}
