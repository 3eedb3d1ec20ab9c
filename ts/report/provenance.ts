// What is needed to repeat a result, and what was left out of it.
import { win32 } from 'node:path';
import { Dataset, describeInput } from '../data/dataset.js';
import type { ColumnRoles } from '../data/options.js';
import type { OpenModel } from '../model/fitted.js';
import { describeMembers } from '../recipes/describe.js';
import { isSearch, pipelinesOf, type Recipe } from '../recipes/recipe.js';
import { packageVersion } from '../support/package.js';
import { listed } from '../support/text.js';
import { type Content, clipped, html, paragraph, section, table } from './html.js';
import { count } from './verdict.js';

const MOST_LISTED = 30;

/** What a note tells the one who ran the command, and not a reader. */
const ADVICE = /; [^;]* --\w.*/s;

type Fact = [name: string, value: string | number];

export function sourceFacts(given: unknown, command?: string): Fact[] {
  if (command) return [['Command', command]];
  const places =
    given instanceof Dataset
      ? given.ids.map((_, row) => given.samples.placeOf(row).replace(/ line \d+.*/s, ''))
      : [given].flat();
  const files = [...new Set(places)].flatMap((path) =>
    typeof path === 'string' && /\.\w+$/.test(path) ? win32.basename(path) : [],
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
    return backbone && sha256 ? `${win32.basename(backbone)}, SHA-256 ${sha256}` : [];
  });
  return [
    ...inputs.slice(0, MOST_LISTED).map((spec): Fact => ['Input', describeInput(spec).replace('input ', '')]),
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
  const members = isSearch(recipe) ? [] : describeMembers(recipe);
  const steps = members.length === 1 ? [['Steps', members[0][1]]] : [];
  const fresh = notes.filter((note) => !facts.some(([item, value]) => `${item.toLowerCase()} ${value}` === note));
  const items = fresh.slice(0, MOST_LISTED).map((note) => html`<li>${clipped(note.replace(ADVICE, ''), 1000)}</li>`);
  return section(
    'To repeat it',
    table(['Item', 'Value'], [...(name ? [['Recipe', name]] : []), ...steps, ...facts, ['Software', software]]),
    items.length > 0 && html`<ul>${items}</ul>`,
    members.length > 1 && table(['#Weight', 'Steps'], members),
    members.length > 0 && [paragraph('The recipe as JSON:'), html`<pre>${text}</pre>`],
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
