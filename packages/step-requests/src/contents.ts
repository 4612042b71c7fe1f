// Values that many steps share, such as an agent's prompt and tools. Each is stored once, under its digest. None holds
// any of a conversation, so they outlast the sessions that refer to them.
import { hash } from "node:crypto";
import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import { ContentPiece } from "@turnpike/contracts/request_record";
import type { Bus, Topic } from "@turnpike/event-store";
import { BASE_FORMAT } from "@turnpike/nats";

type Control = Pick<Bus["control"], "append" | "last">;

const TOPIC: Topic<ContentPiece> = { name: "contents", codec: ContentPiece };
/** Half of the smallest `max_payload` that NATS servers ship with. */
const PIECE_BYTES = 512 * 1024;

/** 120 bits, which is short enough for every step to hold, and too long for a tenant to aim at another's value. */
export const digestOf = (content: Uint8Array): string => hash("sha256", content, "base64url").slice(0, 20);

/** Stores a value unless it is there. Replicas may do so at once, and a repeat completes an interrupted one. */
export async function storeContent(control: Control, content: Uint8Array): Promise<void> {
  const digest = digestOf(content);
  if (await control.last(TOPIC, digest)) return;
  // A value of several pieces is not compressed, because two versions of zlib might cut it in different places.
  const compressed = await promisify(deflate)(content);
  const packed = compressed.length <= PIECE_BYTES ? compressed : Buffer.from(content);
  const pieces = packed === compressed ? 1 : Math.max(2, Math.ceil(packed.length / PIECE_BYTES));
  // The first piece goes last, so that a value whose first piece is stored is whole.
  for (let index = pieces - 1; index >= 0; index--) {
    const data = packed.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    await control.append(TOPIC, keyOf(digest, index), { format: BASE_FORMAT, pieces, data }, 0);
  }
}

export async function loadContent(control: Control, digest: string): Promise<Buffer | undefined> {
  const first = (await control.last(TOPIC, digest))?.event;
  if (!first) return undefined;
  if (first.pieces === 1) return promisify(inflate)(first.data);
  const pieces = [first.data];
  while (pieces.length < first.pieces) {
    const next = await control.last(TOPIC, keyOf(digest, pieces.length));
    if (!next) return undefined;
    pieces.push(next.event.data);
  }
  return Buffer.concat(pieces);
}

const keyOf = (digest: string, index: number) => (index === 0 ? digest : `${digest}/${index}`);
