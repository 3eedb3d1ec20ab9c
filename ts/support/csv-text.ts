const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const PLAIN = /^(\w[\w .:/-]*)?$/;

function csvCell(value: unknown): string {
  if (typeof value !== 'string') return `${value ?? ''}`;
  if (PLAIN.test(value)) return value;
  // A spreadsheet would run such a text as a formula.
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(cells: readonly unknown[]): string {
  let line = csvCell(cells[0]);
  for (let place = 1; place < cells.length; place++) line += `,${csvCell(cells[place])}`;
  return `${line}\n`;
}
