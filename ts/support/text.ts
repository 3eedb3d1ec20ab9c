/** The first few items, and how many more there are. */
export function listed(items: readonly (string | number)[], most: number = 10): string {
  let shown = `${items[0] ?? ''}`;
  for (let place = 1; place < Math.min(most, items.length); place++) shown += `, ${items[place]}`;
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** The form in which column names and labels are compared: case and spacing do not count. */
export function folded(text: string): string {
  if (/^[!-~]*$/.test(text)) return text.toLowerCase();
  return text.normalize().trim().replace(/\s+/g, ' ').toLowerCase();
}
