import { stripVTControlCharacters } from "node:util";
import { Command } from "commander";

export interface JsonOption {
  readonly json?: boolean;
}

/** A command that prints a result, and so has `--json`. */
export function resultCommand(name: string, description: string): Command {
  return new Command(name).description(description).option("--json", "print the result as JSON");
}

/** Prints a command's result, and nothing else, to stdout. */
export function print({ json }: JsonOption, value: unknown, text: () => string): void {
  const printed = json ? JSON.stringify(value, null, 2) : plain(text());
  if (printed) process.stdout.write(`${printed}\n`);
}

/** Progress and warnings. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** Text from users and models must not drive the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Left-aligned columns. The first row is the heading. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => plain(String(cell)).replace(/\s+/g, " ")));
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  return cells
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** In UTC, to the second. */
export function time(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, "");
}
