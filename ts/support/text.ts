/** The first few items, and how many more there are. */
export function listed(items: readonly (string | number)[], most: number = 10): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** The form in which column names and labels are compared: case and spacing do not count. */
export function folded(text: string): string {
  return text.normalize().trim().replace(/\s+/g, ' ').toLowerCase();
}
