import { stripVTControlCharacters } from "node:util";
import { Command } from "commander";

export interface JsonOption {
  readonly json?: boolean;
}

/** Creates a command that prints a result, with the `--json` option that all such commands have. */
export function resultCommand(name: string, description: string): Command {
  return new Command(name).description(description).option("--json", "print the result as JSON");
}

/** Prints a command's result to stdout, as JSON or as text. Nothing but results goes to stdout. */
export function print({ json }: JsonOption, value: unknown, text: () => string): void {
  const printed = json ? JSON.stringify(value, null, 2) : plain(text());
  if (printed) process.stdout.write(`${printed}\n`);
}

/** Prints progress or a warning to stderr. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** Removes escape sequences and control characters, so that text from users and models cannot control the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Formats rows as left-aligned columns. The first row is the heading. */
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

/** Formats a time as ISO 8601 in UTC, to the second. */
export function time(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, "");
}
