// Generates session transcripts in OpenClaw's format, in several shapes. Their text and code come from this repository.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

/** Returns a text of `length` characters, which depends only on the seed. */
type Writer = (seed: number, length: number) => string;

function writerOf(corpus: string): Writer {
  return (seed, length) => {
    const start = crc32(`${seed}`) % corpus.length;
    const end = corpus.slice(start, start + length);
    return end.padEnd(length, corpus).toWellFormed();
  };
}

function files(pattern: string): string {
  const paths = globSync(join(import.meta.dirname, "../..", pattern)).sort();
  return paths.map((path) => readFileSync(path, "utf8")).join("\n");
}

const WORDS =
  `委员会 同意 推迟 发布 ，并 重新 评估 预算 。 供应商 交货 延误 客户 订单 退款 检查 状态 团队 报告 Выпуск перенесли потому
  что поставщики опоздали бюджет нужно пересмотреть заказ возврат リリース は 来週 に 延期 されました 확인해 주세요 الطلب
  تأخر الشحن 🙂`.split(/\s+/);

const english = writerOf(files("docs/*.md").replace(/[ -]{2,}/g, " "));
export const code = writerOf(files("services/*/src/*.ts"));
export const nonLatin = writerOf(
  Array.from({ length: 100_000 }, (_, at) => WORDS[crc32(`${at}`) % WORDS.length]).join(""),
);

interface Entry {
  readonly message: object;
  /** The index of its parent, if that is not the entry before it. */
  readonly parent?: number;
}

/** Turns of four messages and about 4,000 characters: a request, a call, a file, and an answer. */
export function codingSession(turns: number): Entry[] {
  const turn = (number: number) => [
    { role: "user", content: english(number, 300) },
    { role: "assistant", content: [{ type: "toolCall", id: `c${number}`, name: "read", arguments: { path: "a.ts" } }] },
    { role: "toolResult", toolCallId: `c${number}`, content: code(number, 3000) },
    { role: "assistant", content: english(-number, 700) },
  ];
  return Array.from({ length: turns }, (_, number) => turn(number + 1).map((message) => ({ message }))).flat();
}

export function chat(messages: number, length: number, write = english): Entry[] {
  return Array.from({ length: messages }, (_, index) => ({
    message: { role: index % 2 ? "assistant" : "user", content: `${index} ${write(index, length)}` },
  }));
}

/** Every question is answered twice, and the conversation continues from the second answer. */
export function regenerated(turns: number): Entry[] {
  return chat(2 * turns, 200).flatMap((entry, index) =>
    index % 2 ? [entry, { ...entry, parent: (3 * (index - 1)) / 2 }] : [entry],
  );
}

export function transcript(id: string, entries: readonly Entry[]): string {
  const lines = entries.map(({ message, parent }, index) => {
    const parentId = index === 0 ? null : `e${parent ?? index - 1}`;
    return { type: "message", id: `e${index}`, parentId, timestamp: "2026-09-01T00:00:00Z", message };
  });
  return [{ type: "session", version: 4, id }, ...lines].map((line) => `${JSON.stringify(line)}\n`).join("");
}
