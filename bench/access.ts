// Measures what ownership adds to a turn, and managing thousands of keys.
// Usage: node bench/access.ts [keys] [turns of each kind]
import { strictEqual } from "node:assert";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { outcomeOf, Stack } from "@turnpike/tests/stack";
import { inParallel } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";

const KEYS = Number(process.argv[2] ?? 5000);
const TURNS = Number(process.argv[3] ?? 300);
const TURNS_PER_SESSION = 5;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

async function timed(run: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await run();
  return performance.now() - startedAt;
}

async function report(name: string, run: () => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  for (let count = 0; count < 5; count++) times.push(await timed(run));
  console.log(`${name}: ${median(times).toFixed(0)} ms`);
}

console.log(inspectMachine());
const stack = await Stack.start();
try {
  const keys = stack.client(KeyServiceDefinition);
  const limits = { budget: { usd: 50 }, agents: { names: ["main"] } };
  await inParallel(KEYS, async (index) => void (await keys.create({ name: `dev${index}`, limits })));
  await report("List the keys", async () => strictEqual((await keys.list({})).keys.length > KEYS, true));
  await report("turnpike key list", () => stack.cli(["key", "list"]));
  await report("Change one key's limits", () => keys.setLimits({ name: "dev0", limits }));
  await report("A page of the audit trail", () => keys.listAudit({}));
  await report("A search of the audit trail without a match", () => keys.listAudit({ action: "backup" }));

  // The two kinds of key take turns, so that any other load on the machine falls on both.
  const callers = await Promise.all(
    ["own", "tenant"].map(async (sessions) => {
      const { secret } = await keys.create({ name: sessions, limits: { sessions } });
      return { sessions, client: stack.client(SessionServiceDefinition, secret), times: [] as number[] };
    }),
  );
  for (let turn = 0; turn < TURNS; turn++) {
    const request = { agent: "main", session: String(Math.floor(turn / TURNS_PER_SESSION)), text: "hi" };
    for (const { client, times } of turn % 2 ? callers : callers.toReversed()) {
      times.push(await timed(() => outcomeOf(client.chat(request))));
    }
  }
  for (const { sessions, times } of callers)
    console.log(`A turn with sessions: "${sessions}": ${median(times).toFixed(2)} ms`);
} finally {
  await stack.stop();
}
