// What is needed to repeat a result, and what was left out of it.
import { describeAxis } from '../data/axis.js';
import { Dataset } from '../data/dataset.js';
import type { ColumnRoles } from '../data/options.js';
import type { OpenModel } from '../model/fitted.js';
import { describeMembers } from '../recipes/describe.js';
import { isSearch, pipelinesOf, type Recipe } from '../recipes/recipe.js';
import { packageVersion } from '../support/package.js';
import { listed } from '../support/text.js';
import { type Content, clipped, html, paragraph, section, table } from './html.js';
import { count } from './verdict.js';

const MOST_LISTED = 30;

export type Fact = [name: string, value: string | number];

export function sourceFacts(given: unknown, command?: string): Fact[] {
  if (command) return [['Command', command]];
  const places =
    given instanceof Dataset ? given.samples.places.map((place) => place.replace(/ line \d+.*/s, '')) : [given].flat();
  const files = [...new Set(places)].flatMap((path) =>
    typeof path === 'string' && /\.\w+$/.test(path) ? path.replace(/^.*[\\/]/s, '') : [],
  );
  return files.length > 0 ? [['Data', listed(files)]] : [];
}

export function roleFacts({ group, specimen }: ColumnRoles): Fact[] {
  return Object.entries({ 'Grouped by': group, 'Specimens by': specimen }).flatMap(([name, columns]): Fact[] =>
    columns?.length ? [[name, listed(columns)]] : [],
  );
}

export function modelFacts({ content: { inputs, nodes, roles, createdBy }, checksum }: OpenModel): Fact[] {
  const weights = nodes.flatMap((node) => {
    const { backbone, sha256 } = ('step' in node ? node.state : {}) as { backbone?: string; sha256?: string };
    return backbone && sha256 ? `${backbone.replace(/^.*[\\/]/s, '')}, SHA-256 ${sha256}` : [];
  });
  return [
    ...inputs.slice(0, MOST_LISTED).map((spec): Fact => {
      const what = spec.kind === 'spectrum' ? describeAxis(spec.axis, spec.unit) : `${spec.kind}s`;
      return ['Input', `${spec.name}: ${spec.kind === 'features' ? listed(spec.columns) : what}`];
    }),
    ...roleFacts(roles),
    ...[...new Set(weights)].map((text): Fact => ['Weights', text]),
    ['Model', `made by spectrograde ${createdBy}, checksum ${checksum}`],
  ];
}

export function repeatSection(recipe: Recipe, facts: Fact[], notes: string[] = []): Content {
  const { name } = recipe;
  const lines = pipelinesOf(recipe).map((member) => `  ${JSON.stringify(member)}`);
  const text =
    'blend' in recipe
      ? `{"name":${JSON.stringify(name ?? 'blend')},"blend":[\n${lines.join(',\n')}\n]}`
      : JSON.stringify(recipe);
  const software = `spectrograde ${packageVersion()}, Node ${process.version}, ${process.platform} ${process.arch}`;
  return section(
    'To repeat it',
    table(['Item', 'Value'], [...(name ? [['Recipe', name]] : []), ...facts, ['Software', software]]),
    notes.length > 0 &&
      html`<ul>${notes.slice(0, MOST_LISTED).map((note) => html`<li>${clipped(note, 1000)}</li>`)}</ul>`,
    !isSearch(recipe) && [
      table(['#Weight', 'Steps'], describeMembers(recipe)),
      paragraph('The same as JSON, for --recipe:'),
      html`<pre>${text}</pre>`,
    ],
  );
}

export function failuresSection(title: string, rows: { id: string; detail: string }[]): Content {
  return section(
    title,
    rows.length > MOST_LISTED && paragraph(`The first ${MOST_LISTED} of ${count(rows.length)}:`),
    rows.length > 0 &&
      table(
        ['Sample', 'Reason'],
        rows.slice(0, MOST_LISTED).map(({ id, detail }) => [id, detail]),
      ),
  );
}
