import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { z } from "zod";

/** One JSON value from a file. `place` gives its location for error messages, such as "a.jsonl, line 3". */
export interface JsonRow {
  readonly place: string;
  readonly value: unknown;
}

export interface FileLine {
  readonly place: string;
  readonly bytes: Buffer;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });
const WRITTEN_TO_THE_END = /\},?\r?\n$/;

/** Creates the error for a damaged session file, naming the place of the fault. */
export function damage(place: string, fault: string): TurnpikeError {
  return new TurnpikeError("invalid", "bad_transcript", `${place}: ${fault}.`);
}

/** Thrown for a file that is undamaged but is not a session. A folder may hold any number of such files. */
export class NotASession extends Error {}

/** Runs `read`, and turns any error that it throws into one that names `place`. */
export function at<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof TurnpikeError) throw error;
    throw damage(place, error instanceof z.ZodError ? describeIssues(error) : describeError(error));
  }
}

function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "the entry"}: ${message}`).join("; ");
}

export function toRow({ place, bytes }: FileLine): JsonRow {
  try {
    return { place, value: JSON.parse(utf8.decode(bytes)) };
  } catch (error) {
    throw damage(place, `it is not JSON in UTF-8 (${describeError(error).replace(/\s+/g, " ")})`);
  }
}

/** Splits a file into its non-blank lines. They stay bytes, because a half-written line may end inside a character. */
export function splitLines(file: string, content: Buffer): FileLine[] {
  const lines: FileLine[] = [];
  for (let start = 0, number = 1; start < content.length; number++) {
    const found = content.indexOf("\n", start);
    const end = found === -1 ? content.length : found + 1;
    const bytes = content.subarray(start, end);
    if (bytes.toString().trim()) lines.push({ place: `${file}, line ${number}`, bytes });
    start = end;
  }
  return lines;
}

/** Parses a line, or returns undefined if it is not valid JSON. */
export function tryRow(line: FileLine): JsonRow | undefined {
  try {
    return toRow(line);
  } catch {
    return undefined;
  }
}

/** Parses lines. A last line that a crash cut short is skipped, and any other unreadable line is an error. */
export function toRows(lines: readonly FileLine[], warnings: string[], read = tryRow): JsonRow[] {
  return lines.flatMap((line, index) => {
    const row = read(line);
    if (row) return [row];
    const isTorn = index > 0 && index === lines.length - 1 && !WRITTEN_TO_THE_END.test(line.bytes.toString());
    if (!isTorn) return [toRow(line)];
    warnings.push(`${line.place}: the last line is torn, and was skipped.`);
    return [];
  });
}

export function has(value: unknown, key: string): boolean {
  return typeof value === "object" && value !== null && key in value;
}

/** Parses a time with its zone into milliseconds. Go writes an unset time as the year 1, which becomes zero. */
export const isoTime = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/, "expected a time such as 2026-09-01T12:00:00Z")
  .transform((text) => Math.max(0, Date.parse(text)))
  .nullish()
  .transform((timeMs) => timeMs ?? 0);
