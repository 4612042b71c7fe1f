import type { Message } from "@turnpike/contracts/message";
import type { ModelInfo } from "@turnpike/models";
import type { Prompt } from "@turnpike/protocols";
import { byteLength, measureMessage, measureTools, type Ruler } from "@turnpike/session";
import { countTokens } from "@turnpike/tokens";
import type { Relation } from "./recognise.ts";

const USUAL_BYTES_PER_TOKEN = 4;
/** A bound in bytes is good enough while it can be wrong by no more than this share of the request. */
const TOLERANCE = 0.05;

const LONG_MESSAGE_BYTES = 1024;
/** A long history's messages are the same objects from one request to the next. */
const knownBytes = new WeakMap<Message, number>();

function bytesOf(message: Message): number {
  const known = knownBytes.get(message);
  if (known) return known;
  const bytes = measureMessage(message, byteLength);
  if (bytes > LONG_MESSAGE_BYTES) knownBytes.set(message, bytes);
  return bytes;
}

/** The texts are counted as one, because the count of one long text is sampled and so stays quick. */
export function countPrompt({ messages, tools }: Prompt): number {
  const texts: string[] = [];
  const collect: Ruler = (text) => {
    texts.push(text);
    return 0;
  };
  const frames = messages.reduce(
    (sum, message) => sum + measureMessage(message, collect),
    measureTools(tools, collect),
  );
  return frames + countTokens(texts.join(""));
}

/**
 * A prompt's size. No text has more tokens than bytes, and the provider has counted the request that this one
 * continues, so the tokenizer is needed only when neither shows which of the models it fits.
 */
export function sizeOf(prompt: Prompt, models: readonly ModelInfo[], relation?: Relation) {
  const bytes = prompt.messages.reduce(
    (sum, message) => sum + bytesOf(message),
    measureTools(prompt.tools, byteLength),
  );
  const earlier = relation?.kind === "continued" && relation.from.promptBytes <= bytes ? relation.from : undefined;
  const counted = earlier?.promptTokens ?? 0;
  const unreported = bytes - (earlier?.promptBytes ?? 0);
  const fitsAll = models.every(({ assumed, contextWindow, maxTokens, outputLimit }) => {
    return assumed || counted + unreported + Math.min(prompt.maxTokens ?? maxTokens, outputLimit) <= contextWindow;
  });
  if (fitsAll) return { bytes, tokens: counted + Math.ceil(unreported / USUAL_BYTES_PER_TOKEN) };
  return { bytes, tokens: unreported <= TOLERANCE * counted ? counted + unreported : countPrompt(prompt) };
}
