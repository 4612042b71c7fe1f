import { note } from "./output.ts";

const NOTE_EVERY_MS = 1000;

/** Returns a function that prints a long job's progress on its first call, and then at most once a second. */
export function progress(doing: string): (done: number, total: number) => void {
  let notedAt = -Infinity;
  return (done, total) => {
    if (performance.now() - notedAt < NOTE_EVERY_MS) return;
    notedAt = performance.now();
    note(`${doing}: ${done} of ${total}`);
  };
}
