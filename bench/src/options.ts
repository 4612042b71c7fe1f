import { parseArgs } from "node:util";

/** Each numeric flag with its default, its least value and its meaning. */
const numbers = {
  seconds: [6, 0.1, "length of the measured window; sessions under way then finish"],
  warmup: [10, 0, "seconds of the same load before the window"],
  rounds: [3, 1, "measurements of each system on each workload"],
  sessions: [32, 1, "sessions at once"],
  turns: [10, 1, "turns in a session"],
  "message-bytes": [200, 64, "size of a user message"],
  "reply-bytes": [400, 64, "size of a reply"],
  chunks: [20, 1, "chunks in a reply"],
  "pace-ms": [5, 1, "pause between chunks in the paced workload"],
  "restate-partitions": [4, 1, "partitions of the Restate server"],
} as const;

const texts = {
  only: "systems to run, separated by commas (default: each workload's usual ones)",
  workloads: "workloads to run, separated by commas (default: all)",
  out: "folder for results.md, results.json and profiles (default: a new one in bench/results)",
};

const switches = {
  "cpu-prof": "write a V8 profile of each Turnpike process, from start to stop",
  publish: "write the tables and the chart into docs/performance.md",
  help: "print this text",
};

export type Options = Record<keyof typeof numbers, number> &
  Partial<Record<keyof typeof texts, string> & Record<keyof typeof switches, boolean>>;

export const flagHelp = [
  ...Object.entries(texts).map(([name, meaning]) => [`${name} TEXT`, meaning] as const),
  ...Object.entries(numbers).map(([name, [usual, , meaning]]) => [`${name} ${usual}`, meaning] as const),
  ...Object.entries(switches),
].map(([flag, meaning]) => `  --${flag.padEnd(22)}${meaning}`);

export function parseOptions(args: string[]): Options {
  const typed = (flags: object, type: "string" | "boolean") => Object.keys(flags).map((name) => [name, { type }]);
  const options = Object.fromEntries([...typed({ ...numbers, ...texts }, "string"), ...typed(switches, "boolean")]);
  const values: Record<string, unknown> = parseArgs({ args, options }).values;
  for (const [name, [usual, least]] of Object.entries(numbers)) {
    const value = Number(values[name] ?? usual);
    // Only times may be fractions. They are recognised by their least value, since only theirs is below 1.
    const [kind, isKind] = least < 1 ? ["number", Number.isFinite] : ["whole number", Number.isInteger];
    if (!isKind(value) || value < least) throw new Error(`--${name} takes a ${kind} of at least ${least}.`);
    values[name] = value;
  }
  return values as Options;
}

/** The items that a comma-separated flag names, or all of them without the flag. */
export function choose<Item extends { name: string }>(items: Item[], list: string | undefined): Item[] {
  if (list === undefined) return items;
  return [...new Set(list.split(",").map((name) => name.trim()))].map((name) => {
    const item = items.find((item) => item.name === name);
    if (!item) throw new Error(`Unknown name "${name}". Choose from ${items.map((item) => item.name).join(", ")}.`);
    return item;
  });
}
