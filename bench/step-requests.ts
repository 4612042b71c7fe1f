// Measures what recording a step's request costs, and how long rebuilding one takes in a short and a long session.
// Usage: node bench/step-requests.ts
import { strictEqual } from "node:assert";
import { wholeRequest } from "@turnpike/client/step-request";
import { ModelCalled } from "@turnpike/contracts/event";
import { RequestMatch } from "@turnpike/contracts/step_request";
import { checksumOf } from "@turnpike/step-requests/record";
import { Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";
import { printTable, whole } from "./src/meter.ts";
import { median } from "./src/statistics.ts";

const prose = (bytes: number) =>
  "the release plan moved because two suppliers were late ".repeat(bytes).slice(0, bytes);

/** A short request is serialised to a string, and a long one to a buffer. */
function checksumMicros(body: string | Buffer): string {
  const rounds = Array.from({ length: 9 }, () => {
    const started = performance.now();
    for (let run = 0; run < 1000; run++) checksumOf(body);
    return performance.now() - started;
  });
  return `${median(rounds).toFixed(1)} µs`;
}

const machine = inspectMachine();
const rows = [
  ["Measure", "Result"],
  ["The checksum of a 1 KB body", checksumMicros(JSON.stringify(prose(1000)))],
  ["The checksum of a 200 KB body", checksumMicros(Buffer.from(prose(200_000)))],
];
const stack = await Stack.start({ fake: { record: false, script: () => prose(400) } });
try {
  let sessionId = "";
  let steps = 0;
  for (const length of [200, 2000]) {
    for (; steps < length; steps++) ({ sessionId } = await stack.say(prose(200), { session: "long" }));
    const timesMs: number[] = [];
    while (timesMs.length < 9) {
      const started = performance.now();
      const { head } = await wholeRequest(stack.sessions.getStepRequest({ sessionId }));
      timesMs.push(performance.now() - started);
      strictEqual(head.match, RequestMatch.EXACT);
    }
    rows.push([`Rebuilding the last of ${whole(length)} steps`, `${whole(median(timesMs))} ms`]);
  }
  const sizeOf = (call: ModelCalled) => ModelCalled.encode(call).finish().length;
  const calls = (await stack.events(sessionId, "modelCalled")).filter(({ request }) => request);
  const added = calls.map((call) => sizeOf(call) - sizeOf({ ...call, request: undefined }));
  rows.push(["Added to the log by a step with one attempt", `${whole(median(added))} B`]);
  printTable(machine, rows);
} finally {
  await stack.stop();
}
