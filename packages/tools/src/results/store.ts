import { randomBytes } from "node:crypto";
import { mask } from "@turnpike/config";
import type { Part, ToolResult } from "@turnpike/contracts/message";
import { isMedia, textPart, textsOf } from "@turnpike/contracts/parts";
import { storeMedia } from "@turnpike/log";
import type { CallContext, Output } from "../tool.ts";

/** What a page leaves free for the note that says how to go on. */
export const NOTE_CHARS = 200;

const resultBlob = (id: string) => `result-${id}`;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Makes an output fit for the log: secrets are masked, and media and long text go to the object store. */
export async function toResult({ parts, isError }: Output, context: CallContext): Promise<ToolResult> {
  const { bus, address, config, job } = context;
  // Providers refuse a result with nothing in it.
  const text = mask(textsOf(parts).join("\n"), config.tools.mask).toWellFormed() || "(no text)";
  const stored = await Promise.all([firstPage(text, context), storeMedia(bus, address, parts.filter(isMedia))]);
  return { callId: job.call?.id ?? "", parts: stored.flat(), isError };
}

/** Stores a long text, and keeps both ends in view, since logs and listings often end with what matters. */
export async function firstPage(
  text: string,
  { agent, bus, address }: Pick<CallContext, "agent" | "bus" | "address">,
): Promise<Part> {
  if (text.length <= agent.tools.maxResultChars) return textPart(text);
  const id = randomBytes(6).toString("hex");
  await bus.blobs.put(address, Buffer.from(text), resultBlob(id));
  const room = agent.tools.maxResultChars - NOTE_CHARS;
  const tail = Math.floor(room / 4);
  const head = pageEnd(text, room - tail);
  const note = `[${text.length - head - tail} of ${text.length} characters are left out. ${readOn(id, head)}]`;
  return textPart(`${text.slice(0, head)}\n${note}\n${text.slice(-tail).toWellFormed()}`);
}

/** The id of the whole text, if this is what `firstPage` kept of it. */
export function idOfWhole(text: string): string | undefined {
  return /^\[\d+ of \d+ characters are left out\. To read on, call read_result with \{"id":"([\da-f]{12})"/m.exec(
    text,
  )?.[1];
}

export async function readWhole(id: string, { bus, address }: CallContext): Promise<string> {
  return utf8.decode(await bus.blobs.get(address, resultBlob(id)));
}

export function readOn(id: string, offset: number): string {
  return `To read on, call read_result with ${JSON.stringify({ id, offset })}.`;
}

/** Ends a page at `wanted`, or just before if that would cut a character in two. */
export function pageEnd(text: string, wanted: number): number {
  return (text.codePointAt(wanted - 1) ?? 0) > 0xffff ? wanted - 1 : Math.min(wanted, text.length);
}
