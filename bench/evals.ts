// Measures regression sets: how often a verdict is wrong in simulated runs, and how long an import and a run take.
// Usage: node bench/evals.ts verdicts [runs]    or    node bench/evals.ts speed [copies of the recorded conversations]
import { strictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { simulate } from "@turnpike/evals/simulation";
import { sharedData } from "@turnpike/testkit";
import { Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";

const [what, size] = process.argv.slice(2);
if (what === "speed") await speed(Number(size ?? 1));
else verdicts(Number(size ?? 2000));

function verdicts(runs: number): void {
  console.log(
    "| Cases | Steps in each | Repeats | True loss | Passed | Regressed | Inconclusive | Interval holds the truth |",
  );
  const sizes = [
    { cases: 100, meanSteps: 12, repeats: 1 },
    { cases: 20, meanSteps: 12, repeats: 1 },
    { cases: 20, meanSteps: 12, repeats: 5 },
    { cases: 100, meanSteps: 1, repeats: 1 },
    { cases: 100, meanSteps: 1, repeats: 10 },
  ];
  const percent = (share: number) => `${Number((100 * share).toFixed(1))}%`;
  for (const { cases, meanSteps, repeats } of sizes) {
    for (const loss of [0, 0.05, 0.1]) {
      const shares = [loss, ...Object.values(simulate({ cases, meanSteps, repeats, noise: 0.2, loss }, runs, 1))];
      console.log(`| ${[cases, meanSteps, repeats, ...shares.map(percent)].join(" | ")} |`);
    }
  }
}

async function speed(copies: number): Promise<void> {
  const source = sharedData("conversations/airline.jsonl");
  if (!source) return;
  console.log(inspectMachine());
  const stack = await Stack.start({ fake: { record: false, script: () => "Certainly." } });
  try {
    const chats = readFileSync(source, "utf8").trim().split("\n");
    // A set holds identical conversations once, so each copy gets a user of its own.
    const lines = Array.from({ length: copies }, (_, copy) =>
      chats.map((chat) => JSON.stringify({ ...JSON.parse(chat), user: `copy ${copy}` })),
    );
    writeFileSync(join(stack.dir, "chats.jsonl"), lines.flat().join("\n"));
    for (const args of [
      ["add", "bench", "chats.jsonl"],
      ["run", "bench"],
      ["delete", "bench"],
    ]) {
      const startedAt = performance.now();
      const { code, stdout, stderr } = await stack.cli(["eval", ...args]);
      strictEqual(code, 0, stderr);
      console.log(`${((performance.now() - startedAt) / 1000).toFixed(1)} s: ${stdout.trim().split("\n").at(-1)}`);
    }
  } finally {
    await stack.stop();
  }
}
