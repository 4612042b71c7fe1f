// What the `beforeModel` hooks change in a request, as one patch for each message. Hooks cannot add or remove messages.
// A hook that redacts makes the same change to a message in every step, so a patch is stored once, and stays in the
// session's state while it applies.
import { hash } from "node:crypto";
import { promisify } from "node:util";
import { constants, zstdCompress, zstdDecompressSync } from "node:zlib";
import { Pacer } from "@turnpike/concurrency";
import { encode } from "@turnpike/contracts/codec";
import { type Media, Message, type Part } from "@turnpike/contracts/message";
import { mediaOf } from "@turnpike/contracts/parts";
import type { HookEdit } from "@turnpike/contracts/request_record";
import { cipherOf } from "@turnpike/nats";

export interface HookedRequest {
  /** The request's messages as the session has them, where a file is the name of a blob. */
  readonly stored: readonly Message[];
  /** The same messages with their files' bytes, which is what the hooks were given. */
  readonly loaded: readonly Message[];
  readonly rewritten: { readonly messages: readonly Message[]; readonly inputTokens: number };
}

const LONG_MESSAGE_BYTES = 256 * 1024;
/** A decoder refuses a larger window by default. */
const MAX_WINDOW_LOG = 27;

/** How a step's edits differ from the `known` ones. Without `hooked`, the hooks changed nothing. */
export async function changesTo(known: readonly HookEdit[], hooked: HookedRequest | undefined): Promise<HookEdit[]> {
  const unused = new Map(known.map((edit) => [edit.original, edit]));
  const changes: HookEdit[] = [];
  const pacer = new Pacer();
  const { stored = [], loaded = [], rewritten } = hooked ?? {};
  for (const { index, message, bytes, original } of identified(stored)) {
    if (pacer.isDue) await pacer.pause();
    const [given = message, passed = given] = [loaded[index], rewritten?.messages[index]];
    if (passed === given) continue;
    const edited = encode(Message, withBlobNames(passed, message, given));
    if (Buffer.compare(edited, bytes) === 0) continue;
    const result = shortDigest(edited);
    if (unused.get(original)?.result !== result) {
      changes.push({ original, result, patch: crypt(await patchOf(bytes, edited), bytes, result) });
    }
    unused.delete(original);
  }
  return [...changes, ...unused.keys().map((original) => ({ original, result: "", patch: new Uint8Array() }))];
}

/**
 * The messages as the hooks left them. Returns undefined if an edit fits none of them. Its message has then changed,
 * and may show what a hook had removed.
 */
export async function applyEdits(
  messages: readonly Message[],
  edits: readonly HookEdit[],
): Promise<Message[] | undefined> {
  const unused = new Map(edits.map((edit) => [edit.original, edit]));
  const edited: Message[] = [];
  const pacer = new Pacer();
  for (const { message, bytes, original } of identified(messages)) {
    if (pacer.isDue) await pacer.pause();
    const edit = unused.get(original);
    unused.delete(original);
    const patch = edit && crypt(edit.patch, bytes, edit.result);
    edited.push(patch ? Message.decode(zstdDecompressSync(patch, { dictionary: bytes })) : message);
  }
  return unused.size === 0 ? edited : undefined;
}

function patchOf(original: Uint8Array, edited: Uint8Array): Promise<Buffer> {
  // By default, Zstandard indexes too little of a long dictionary to find most of the message in it.
  const windowLog = Math.min(MAX_WINDOW_LOG, Math.ceil(Math.log2(original.length + edited.length)));
  const wide = { [constants.ZSTD_c_windowLog]: windowLog, [constants.ZSTD_c_hashLog]: windowLog - 3 };
  const params = original.length > LONG_MESSAGE_BYTES ? wide : {};
  return promisify(zstdCompress)(edited, { dictionary: original, params });
}

/** Names each message by its content, which does not change when earlier messages leave the context. */
function* identified(messages: readonly Message[]) {
  const copies = new Map<string, number>();
  for (const [index, message] of messages.entries()) {
    const bytes = encode(Message, message);
    const digest = shortDigest(bytes);
    const earlier = copies.get(digest) ?? 0;
    copies.set(digest, earlier + 1);
    yield { index, message, bytes, original: earlier > 0 ? `${digest}${earlier}` : digest };
  }
}

const shortDigest = (bytes: Uint8Array) => hash("sha256", bytes, "base64url").slice(0, 12);

/**
 * Encrypts or decrypts a patch. A message may show a recalled memory, whose words a hook may have moved into the patch.
 * Once the memory is forgotten, the message cannot be built, and so nobody has the key.
 */
function crypt(patch: Uint8Array, original: Uint8Array, result: string): Buffer {
  const key = hash("sha256", Buffer.concat([Buffer.from(result), original]), "buffer").subarray(0, 16);
  return cipherOf(key).update(patch);
}

/** Puts the names of blobs back in place of their bytes, so that no patch holds a copy of a file. */
function withBlobNames(passed: Message, stored: Message, loaded: Message): Message {
  if (stored === loaded) return passed;
  const named = mediaOf(stored.parts).filter(({ forUser }) => !forUser);
  const files = mediaOf(loaded.parts).filter(({ forUser }) => !forUser);
  // A lost file has become a note, so the two lists no longer say which name is which file's.
  if (named.length !== files.length) return passed;
  const names = new Map<Media, Media | undefined>(files.map((file, index) => [file, named[index]]));
  const restore = (part: Part): Part => {
    const { kind } = part;
    if (kind?.$case === "media") return { ...part, kind: { ...kind, value: names.get(kind.value) ?? kind.value } };
    if (kind?.$case !== "toolResult") return part;
    return { ...part, kind: { ...kind, value: { ...kind.value, parts: kind.value.parts.map(restore) } } };
  };
  return { ...passed, parts: passed.parts.map(restore) };
}
