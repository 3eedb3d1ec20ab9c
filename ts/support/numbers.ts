export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function short(value: number | null): string {
  return value === null ? '-' : String(Number(value.toPrecision(3)));
}

export function signed(value: number, format: (value: number) => string = short): string {
  return `${value > 0 ? '+' : ''}${format(value)}`;
}
