const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function csvCell(value: unknown): string {
  if (typeof value !== 'string') return String(value ?? '');
  // A spreadsheet would run such a text as a formula.
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(cells: readonly unknown[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}
