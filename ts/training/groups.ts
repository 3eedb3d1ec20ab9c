// Finds the replicates that the user did not name. Groups too large cost a little data; too small, they inflate the figure.
import type { Table } from '../data/frame.js';
import type { Target } from '../data/target.js';
import { range } from '../support/lists.js';
import { counted } from '../support/text.js';
import { strataOf } from './folds.js';
import { Likeness, viewsOf } from './likeness.js';
import { findMarks, keysOfTexts, largestGroup, type TextColumn } from './marks.js';
import { mergeGroups } from './merge-groups.js';
import { nearIdentical } from './near-identical.js';

/** Classes this tight may each be one specimen, which nothing in the data can tell. */
const SUSPICIOUSLY_TIGHT = 0.002;

export interface GroupSearch {
  ids: string[];
  /** The groups that the user named. */
  named?: number[];
  specimens?: number[];
  /** The inputs as numbers. */
  tables: Table[];
  columns: TextColumn[];
  target: Target;
}

export interface FoundGroups {
  groups: number[];
  notes: string[];
  /** Why a figure from these groups may still be too good. */
  caveat?: string;
}

const countOf = (groups: readonly unknown[]): number => new Set(groups).size;

export function findGroups({ ids, named, specimens, tables, columns, target }: GroupSearch): FoundGroups {
  const rows = range(ids.length);
  const views = viewsOf(tables);
  const likeness = new Likeness(views, strataOf(target, 4));
  const seen = views.map((view) => nearIdentical(view, target));
  const clusters = seen.reduce((found, { keys }) => mergeGroups(found, keys), rows);
  const sameId = keysOfTexts(ids);
  if (named) {
    // Ids may start again in each group, so here they count only if their rows are alike.
    const replicates = mergeGroups(clusters, likeness.significantRatio(sameId) < Infinity ? sameId : rows);
    return widenNamed(mergeGroups(named, specimens ?? rows), replicates);
  }

  const notes: string[] = [];
  let groups = specimens ?? rows;
  const merge = (keys: unknown[], reason: string): void => {
    const merged = mergeGroups(groups, keys);
    if (countOf(merged) === countOf(groups)) return;
    groups = merged;
    notes.push(
      `groups: ${reason}, and stay in one fold (${counted(countOf(groups), 'group')}); name yours with --group, or use --group none`,
    );
  };
  merge(sameId, 'rows with one id are replicates');
  for (const { rows: which, keys } of findMarks(ids, columns, target, likeness)) {
    // Marks that cross each other, rather than nest, would chain most rows into one group.
    if (largestGroup(mergeGroups(groups, keys)) <= Math.max(largestGroup(groups), largestGroup(keys)))
      merge(keys, `${which} are far more alike than others`);
  }
  // Faint links may join two specimens, so they count only where no column or order has shown the replicates.
  const areMostlyAlone = (keys: number[]): boolean => 2 * countOf(keys) > rows.length;
  const links = areMostlyAlone(groups) ? seen.flatMap(({ faint }) => faint(areMostlyAlone(clusters))) : [];
  merge(mergeGroups(clusters, rows, links), 'near-identical rows look like replicates');
  const tight = target.task === 'classify' && likeness.withinGradeShare() < SUSPICIOUSLY_TIGHT;
  return {
    groups,
    notes,
    caveat: tight
      ? "each class's rows are near-identical, so if they are scans of one specimen this says nothing about others"
      : undefined,
  };
}

function widenNamed(named: number[], replicates: number[]): FoundGroups {
  const groups = mergeGroups(named, replicates);
  if (countOf(groups) === countOf(named)) return { groups: named, notes: [] };
  if (countOf(groups) >= Math.max(3, countOf(named) / 2)) {
    return {
      groups,
      notes: [
        `groups: some that you named hold replicates of each other, and stay in one fold (${counted(countOf(groups), 'group')})`,
      ],
    };
  }
  return {
    groups: named,
    notes: [],
    caveat:
      'replicates lie in several of the named groups, so this holds for specimens already seen; for new ones, train without --group',
  };
}
