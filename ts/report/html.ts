// Markup is built only by the `html` tag, which escapes everything that is not already markup.
import { escape as escaped } from 'html-escaper';

const LONGEST_CELL = 200;

export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

/** A section that does not apply is `undefined` or `false`. */
export type Content = Html | string | number | undefined | false | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  return content === undefined || content === false ? '' : escaped(String(content));
}

export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, index) => part + markupOf(contents[index])).join(''));
}

export function clipped(text: string, length: number = LONGEST_CELL): string {
  return text.length > length ? `${[...text.slice(0, length)].slice(0, -1).join('')}…` : text;
}

/** On one line, clipped at the front, since the ids of files differ at the end. */
export function idLine(id: string): Html {
  return html`<span class="id"><bdi>${clipped(id, 1000)}</bdi></span>`;
}

/** Nothing, if it has no content. */
export function section(title: string, ...contents: Content[]): Content {
  return markupOf(contents) !== '' && html`<section><h2>${title}</h2>${contents}</section>\n`;
}

export function paragraph(text: Content): Html {
  return html`<p>${text}</p>`;
}

export function figure(title: Content, body: Content, caption?: Content): Html {
  return html`<figure><h3>${title}</h3>${body}${caption !== undefined && html`<figcaption>${caption}</figcaption>`}</figure>\n`;
}

export function sideBySide(...figures: Content[]): Content {
  return markupOf(figures) !== '' && html`<div class="pair">${figures}</div>`;
}

/** A heading that starts with `#` marks a column of numbers. */
export function table(headings: string[], rows: (string | number)[][]): Html {
  const kind = (column: number): string => (headings[column].startsWith('#') ? 'number' : 'text');
  const head = headings.map((heading, column) => html`<th class="${kind(column)}">${heading.replace(/^#/, '')}</th>`);
  const body = rows.map(
    (row) =>
      html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}">${clipped(String(cell), 2000)}</td>`)}</tr>`,
  );
  return html`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>\n`;
}
