import { hash } from "node:crypto";
import { mask } from "@turnpike/config";
import type { Memory } from "@turnpike/contracts/memory";
import { z } from "zod";
import { defineTool, type ToolContext } from "../tool.ts";
import { audienceOf } from "./audience.ts";
import { MemoryStore } from "./store.ts";

const MAX_MEMORIES = 1000;
const MAX_FOUND = 20;
/** Scripts that put no spaces between words are matched a character at a time. */
const WORD =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;

export const saveMemory = defineTool({
  name: "memory_save",
  description: "Saves one fact for later conversations with this same person or group. Nobody else can be told it.",
  parameters: { text: z.string().trim().min(1).max(1000).describe("A sentence or two that make sense alone.") },
  // The id is a hash of the text, so a repeated call finds the memory already saved.
  repeatable: true,
  async run(input, context) {
    const { address, job, config } = context;
    const text = mask(input.text, config.tools.mask);
    const id = hash("sha256", text, "hex").slice(0, 10);
    const speaker = job.conversation?.peerKind === "direct" ? "" : (job.sender?.name ?? "");
    await storeOf(context).change((memories) => {
      if (memories.has(id)) return undefined;
      if (memories.size >= MAX_MEMORIES) throw new Error(`There are ${MAX_MEMORIES} memories. Forget some first.`);
      return { $case: "saved", value: { id, text, timeMs: Date.now(), sessionId: address.sessionId, speaker } };
    });
    return `Saved as ${id}.`;
  },
});

export const searchMemory = defineTool({
  name: "memory_search",
  description:
    "Finds what you saved in conversations with this same person or group. Use it before you say that you do not know.",
  parameters: { query: z.string().max(200).default("").describe("A few words. Leave it out for the newest memories.") },
  readOnly: true,
  local: true,
  async run({ query }, context) {
    const all = [...(await storeOf(context).read()).values()].reverse();
    if (all.length === 0) return "Nothing has been saved.";
    const found = await bestMatches(all, query);
    const heading = found.length > 0 ? "Best first:" : `${query && "Nothing matches. "}The newest of ${all.length}:`;
    return [heading, ...(found.length > 0 ? found : all).slice(0, MAX_FOUND).map(describe)].join("\n");
  },
});

export const forgetMemory = defineTool({
  name: "memory_forget",
  description: "Forgets a memory that is wrong, out of date or unwanted.",
  parameters: { id: z.string().max(100).describe("As memory_search shows it.") },
  async run({ id }, context) {
    await storeOf(context).change((memories) => {
      if (!memories.has(id)) throw new Error(`There is no memory ${JSON.stringify(id)}.`);
      return { $case: "forgotten", value: id };
    });
    return "Forgotten.";
  },
});

function storeOf({ bus, address, job, config }: ToolContext): MemoryStore {
  return new MemoryStore(bus, address.tenant, audienceOf(address, job, config.identities));
}

async function bestMatches(memories: readonly Memory[], query: string): Promise<Memory[]> {
  if (query === "") return [];
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch<Memory>({ fields: ["text", "speaker"], tokenize: (text) => text.match(WORD) ?? [] });
  await index.addAllAsync(memories, { chunkSize: 100 });
  const results = index.search(query, { prefix: (word) => word.length > 2, fuzzy: 0.2 }).slice(0, MAX_FOUND);
  return results.flatMap((result) => memories.find(({ id }) => id === result.id) ?? []);
}

function describe({ id, text, timeMs, speaker }: Memory): string {
  return `- ${id}, ${new Date(timeMs).toISOString().slice(0, 10)}${speaker && `, from ${speaker}`}: ${text}`;
}
