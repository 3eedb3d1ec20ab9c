import type { Matrix } from '../kernels/matrix.js';
import { native } from '../native/addon.js';

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const PLAIN = /^(\w[\w .:/-]*)?$/;

function csvCell(value: unknown): string {
  if (typeof value !== 'string') return `${value ?? ''}`;
  if (PLAIN.test(value)) return value;
  // A spreadsheet would run such a text as a formula.
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The lines of `rows` rows, from columns of text and blocks of numbers. JavaScript takes far longer to write a number. */
export function csvRows(columns: readonly (string[] | Matrix)[], rows: number): Uint8Array {
  const joined = (texts: string[]): string => {
    const all = texts.join('');
    const cells = /^[\w.]*$/.test(all) ? texts : texts.map(csvCell);
    return (all.includes('\0') ? cells.map((cell) => cell.replaceAll('\0', '\ufffd')) : cells).join('\0');
  };
  return native.csvRows(
    columns.map((column) => (Array.isArray(column) ? joined(column) : column)),
    rows,
  );
}

export function csvLine(cells: readonly unknown[]): string {
  let line = csvCell(cells[0]);
  for (let place = 1; place < cells.length; place++) line += `,${csvCell(cells[place])}`;
  return `${line}\n`;
}
