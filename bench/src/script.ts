import { crc32 } from "node:zlib";

/** How the scripted model behaves during one measurement. */
export type Script = {
  replyBytes: number;
  chunks: number;
  /** The pause between chunks. With 0, they are all sent at once. */
  paceMs: number;
  /** Whether each turn calls `clock` before it answers. */
  tool: boolean;
  /** If a system offers this tool, the model calls it instead of `clock`. */
  preferred?: { name: string; arguments: string };
};

/** A digest of a prompt. The model's reply is made from it, so a reply shows what the model was sent. */
export type Seen = { messages: number; toolResults: number; checksum: number };

export const nothingSeen: Seen = { messages: 0, toolResults: 0, checksum: 0 };

/** Adds the text of a user's or an assistant's message. */
export function see(seen: Seen, text: string): Seen {
  return { ...seen, messages: seen.messages + 1, checksum: crc32(text, seen.checksum) };
}

export function replyTo({ messages, toolResults, checksum }: Seen, bytes: number): string {
  return prose(`saw ${messages}+${toolResults} ${checksum.toString(16)}`, bytes);
}

const words = `the of and to in that for with order refund invoice customer shipping account please check status number
  week release plan draft notes team report change payment address delivery support question answer today before after
  because should would could about between during without service request update review summary detail`.split(/\s+/);

// The text uses varied words, because a repeated character would favour any store that compresses.
const corpus = Array.from({ length: 100_000 }, (_, index) => words[crc32(`${index}`) % words.length]).join(" ");

/** Exactly `bytes` of ASCII that starts with `label` and depends on nothing else. */
export function prose(label: string, bytes: number): string {
  const filler = corpus.slice(crc32(label) % (corpus.length / 2));
  return `${`${label} `.padEnd(bytes - 1, filler)}.`;
}
