// Everything that a command prints goes through this file, so that no text from outside can control the terminal.
import { once } from "node:events";
import { escapeJson, plainText } from "@turnpike/contracts/terminal";
import { Command } from "commander";

export interface JsonOption {
  readonly json?: boolean;
}

/** Creates a command that prints a result, with the `--json` option that all such commands have. */
export function resultCommand(name: string, description: string): Command {
  return withJson(new Command(name).description(description));
}

export function withJson(command: Command): Command {
  return command.option("--json", "print the result as JSON");
}

/** Prints a command's result to stdout, as JSON or as text. Nothing but results goes to stdout. */
export function print({ json }: JsonOption, value: unknown, text: () => string): void {
  const printed = json ? escapeJson(JSON.stringify(value, null, 2)) : plainText(text());
  if (printed) process.stdout.write(`${printed}\n`);
}

/** Prints one piece of a long result, as serialised JSON or as text. Resolves when stdout has room for the next. */
export async function printPiece({ json }: JsonOption, piece: string): Promise<void> {
  if (!process.stdout.write(json ? escapeJson(piece) : plainText(piece))) await once(process.stdout, "drain");
}

/**
 * Prints serialised JSON byte for byte, with no line feed after it. Only for a terminal does it escape the characters
 * that would control one.
 */
export function printExactJson(json: string): void {
  process.stdout.write(process.stdout.isTTY ? `${escapeJson(json)}\n` : json);
}

/** Prints progress, a warning or an error to stderr. */
export function note(text: string, onWritten?: () => void): void {
  process.stderr.write(`${plainText(text)}\n`, onWritten);
}

/** Has a command and all below it print their usage errors as notes, because those quote the arguments. */
export function noteUsageErrors(command: Command): void {
  command.configureOutput({ outputError: (text) => note(text.trimEnd()) });
  for (const child of command.commands) noteUsageErrors(child);
}

/** Formats rows as left-aligned columns. The first row is the heading. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => plainText(String(cell)).replace(/\s+/g, " ")));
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
