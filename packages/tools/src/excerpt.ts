/** About `length` characters around a position, on one line. */
export function excerpt(text: string, position: number, length: number): string {
  const start = Math.max(0, Math.min(position - Math.floor(length / 3), text.length - length));
  const middle = text.slice(start, start + length).replace(/\s+/g, " ");
  return `${start > 0 ? "…" : ""}${middle.trim()}${start + length < text.length ? "…" : ""}`;
}
