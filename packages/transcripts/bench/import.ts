// Times the import, check and export of one long session with tool calls and compactions.
// Usage: node packages/transcripts/bench/import.ts [NODES]
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readSessions } from "../src/index.ts";
import { checkTree, exportLines } from "../src/tree/index.ts";

const size = Number(process.argv[2] ?? 100_000);
const content = "A sentence of ordinary length. ".repeat(6);

function* transcript(): Iterable<object> {
  yield { type: "session", version: 4, id: "bench" };
  const turn = [
    { role: "user", content },
    { role: "assistant", content: [{ type: "toolCall", id: "call_0", name: "read", arguments: { path: "a" } }] },
    { role: "toolResult", toolCallId: "call_0", content },
    { role: "assistant", content },
  ];
  for (let index = 0; index < size; index++) {
    const entry = { id: `e${index}`, parentId: index ? `e${index - 1}` : null, timestamp: "2026-09-01T00:00:00Z" };
    const position = index % 101;
    yield position === 100
      ? { ...entry, type: "compaction", summary: content, firstKeptEntryId: `e${index - 8}` }
      : { ...entry, type: "message", message: turn[position % turn.length] };
  }
}

async function timed<T>(label: string, run: () => T | Promise<T>): Promise<T> {
  const start = process.cpuUsage();
  const result = await run();
  const { user, system } = process.cpuUsage(start);
  console.log(`${label}: ${((user + system) / 1e6).toFixed(2)} CPU-s`);
  return result;
}

async function timedImport(label: string, file: string, lines: string[]) {
  await writeFile(file, lines.join("\n"));
  const { sessions, errors } = await timed(label, () => readSessions(file));
  if (!sessions[0] || sessions[0].nodes.length < size) throw new Error(`Expected ${size} nodes. ${errors.join(" ")}`);
  return sessions[0];
}

const folder = await mkdtemp(join(tmpdir(), "transcripts-"));
try {
  const file = join(folder, "session.jsonl");
  const written = Array.from(transcript(), (entry) => JSON.stringify(entry));
  const session = await timedImport("import of an OpenClaw transcript", file, written);
  await timed("check", () => checkTree(session.nodes, session.leafId));
  await timedImport("import of the export", file, await timed("export", () => [...exportLines(session)]));
  console.log(`peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`);
} finally {
  await rm(folder, { recursive: true });
}
