// The colours of samples: their classes, or the thirds of a number.
import type { Outcome } from '../data/target.js';
import { placesByKey, quantile, range } from '../support/lists.js';
import { short } from '../support/numbers.js';
import { clipped, type Html, html } from './html.js';
import { COLOR } from './plot.js';

/** Shape repeats what colour says, for a page printed in grey. */
const STYLES = [
  { color: COLOR.blue, symbol: 'circle', glyph: '●' },
  { color: COLOR.orange, symbol: 'square', glyph: '■' },
  { color: COLOR.green, symbol: 'triangle', glyph: '▲' },
  { color: COLOR.purple, symbol: 'diamond', glyph: '◆' },
  { color: COLOR.ink, symbol: 'star', glyph: '★' },
  { color: COLOR.sky, symbol: 'cross', glyph: '✚' },
  { color: COLOR.red, symbol: 'wye', glyph: 'Y' },
] as const;
const OTHERS = { color: COLOR.grey, symbol: 'circle', glyph: '●' } as const;

export type Group = ((typeof STYLES)[number] | typeof OTHERS) & { label: string; rows: number[] };

/** `values` are numbers, or places in `classes`. Beyond seven classes, the smallest are drawn as one. */
export function groupsOf({ name, task, classes }: Outcome, values: ArrayLike<number>): Group[] {
  const rows = range(values.length);
  if (task === 'regress') {
    const cuts = [0, 1 / 3, 2 / 3, 1].map((share) => quantile(values, share));
    const third = (row: number): number => Number(values[row] > cuts[1]) + Number(values[row] > cuts[2]);
    return range(3)
      .map((part) => ({
        ...STYLES[[0, 2, 1][part]],
        label: `${name} ${short(cuts[part])} to ${short(cuts[part + 1])}`,
        rows: rows.filter((row) => third(row) === part),
      }))
      .filter((group) => group.rows.length > 0);
  }
  const bySize = placesByKey(values).sort((a, b) => b.length - a.length);
  const own = bySize.slice(0, STYLES.length).sort(([a], [b]) => values[a] - values[b]);
  const rest = bySize.slice(STYLES.length);
  const styleOf = (members: number[], place: number) =>
    STYLES[classes.length <= STYLES.length ? values[members[0]] : place];
  return [
    ...own.map((members, place) => ({ ...styleOf(members, place), label: classes[values[members[0]]], rows: members })),
    ...(rest.length > 0
      ? [
          {
            ...OTHERS,
            label: rest.length > 1 ? `${rest.length} other classes` : classes[values[rest[0][0]]],
            rows: rest.flat(),
          },
        ]
      : []),
  ];
}

/** Up to `count` rows, taken from each group in turn. */
export function fromEachGroup(groups: Group[], count: number): number[] {
  return range(count)
    .flatMap((turn) => groups.flatMap(({ rows }) => rows[turn] ?? []))
    .slice(0, count);
}

export function legend(entries: { color: string; glyph: string; label: string }[]): Html {
  const items = entries.map(
    ({ color, glyph, label }) => html`<span><i style="color:${color}">${glyph}</i>${clipped(label, 60)}</span>`,
  );
  return html`<div class="legend">${items}</div>`;
}
