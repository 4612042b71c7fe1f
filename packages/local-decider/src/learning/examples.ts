import { describeError, TurnpikeError } from "@turnpike/contracts/error";

/** A prompt, and whether each group handled it. An outcome is undefined when that group never ran it. */
export interface Example {
  readonly prompt: string;
  readonly weakOk?: boolean;
  readonly strongOk?: boolean;
}

type Row = ReadonlyMap<string, unknown>;

const OUTCOMES = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

/** Reads JSON Lines with `prompt`. `source` names the file in errors. */
export function parsePrompts(text: string, source: string): string[] {
  return parseLines(text, source, promptOf);
}

/** Reads JSON Lines with `prompt`, `weak_ok` and `strong_ok`. `source` names the file in errors. */
export function parseExamples(text: string, source: string): Example[] {
  return parseLines(text, source, (row) => {
    const example = { prompt: promptOf(row), weakOk: outcomeOf(row, "weak_ok"), strongOk: outcomeOf(row, "strong_ok") };
    if ((example.weakOk ?? example.strongOk) === undefined) throw new Error('"weak_ok" and "strong_ok" are both null');
    return example;
  });
}

function parseLines<T>(text: string, source: string, parse: (row: Row) => T): T[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      return [parse(rowOf(line.trim()))];
    } catch (error) {
      throw new TurnpikeError("invalid", "invalid_example", `${source}, line ${index + 1}: ${describeError(error)}.`);
    }
  });
}

function rowOf(line: string): Row {
  if (!line.startsWith("{") || !line.endsWith("}")) {
    throw new Error('expected JSON Lines: one whole object on each line, such as {"prompt": "Hello"}');
  }
  const fields = Object.entries(JSON.parse(line));
  return new Map(fields.map(([name, value]) => [name.trim().toLowerCase(), value]));
}

function promptOf(row: Row): string {
  const prompt = row.get("prompt");
  if (typeof prompt === "string") return prompt;
  throw new Error(prompt === undefined ? '"prompt" is missing' : '"prompt" must be a string');
}

/** Reads an outcome. An unknown one must be an explicit null, so a misspelt field cannot silently halve the data. */
function outcomeOf(row: Row, field: string): boolean | undefined {
  const value = row.get(field);
  if (value === null) return undefined;
  const outcome = typeof value === "object" ? undefined : OUTCOMES.get(String(value).trim().toLowerCase());
  if (outcome !== undefined) return outcome;
  const found = value === undefined ? "missing" : JSON.stringify(value).slice(0, 40);
  throw new Error(`"${field}" is ${found}; write true, false, or null if it is unknown`);
}
