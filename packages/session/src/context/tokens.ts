import type { Usage } from "@turnpike/contracts/attempt";
import type { Message, Part, ToolDefinition } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import type { Anchor } from "@turnpike/contracts/state";

/** Measures text, in tokens or in something that bounds them. */
export type Ruler = (text: string) => number;

/** No tokenizer makes more tokens than a text has bytes. */
export const byteLength: Ruler = (text) => Buffer.byteLength(text);

/** The role markers and separators around a message, a call or a tool. */
const FRAME_TOKENS = 4;
/** About the most that providers charge for an image, which they scale down first. */
const MEDIA_TOKENS = 1600;
/** A count below this rate is not of the whole request: some servers report only what they had not cached. */
const MOST_BYTES_PER_TOKEN = 10;
const USUAL_BYTES_PER_TOKEN = 4;

export function anchorOf(bytes: number, usage: Usage | undefined): Anchor | undefined {
  const believable = usage && !usage.estimated && usage.inputTokens * MOST_BYTES_PER_TOKEN >= bytes;
  return believable ? { bytes, tokens: usage.inputTokens } : undefined;
}

/** The provider has counted its own answer too. Only plain text goes back to it just as it was written. */
function countOfAnswer(node: Node | undefined): number | undefined {
  const { message, usage } = node ?? {};
  if (!usage || usage.estimated || !message?.parts.every(({ kind }) => kind?.$case === "text")) return undefined;
  const [tokens, bytes] = [usage.outputTokens - usage.reasoningTokens, measureParts(message.parts, byteLength)];
  return tokens <= bytes && tokens * MOST_BYTES_PER_TOKEN >= bytes ? FRAME_TOKENS + tokens : undefined;
}

export function measureMessage(message: Message | undefined, ruler: Ruler): number {
  return message ? FRAME_TOKENS + measureParts(message.parts, ruler) : 0;
}

function measureParts(parts: readonly Part[], ruler: Ruler): number {
  let size = 0;
  for (const { kind } of parts) {
    switch (kind?.$case) {
      case "text":
      case "refusal":
        size += ruler(kind.value);
        break;
      case "reasoning":
        size += ruler(kind.value.text);
        break;
      case "toolCall":
        size += FRAME_TOKENS + ruler(kind.value.id) + ruler(kind.value.name) + ruler(kind.value.arguments);
        break;
      case "toolResult":
        size += ruler(kind.value.callId) + measureParts(kind.value.parts, ruler);
        break;
      default:
        size += MEDIA_TOKENS;
    }
  }
  return size;
}

export function measureTools(tools: readonly ToolDefinition[], ruler: Ruler): number {
  let size = 0;
  for (const tool of tools)
    size += 4 * FRAME_TOKENS + ruler(tool.name) + ruler(tool.description) + ruler(tool.parameters);
  return size;
}

/** A prompt's estimated tokens. */
export interface Weights {
  /** For each message of the history. */
  readonly history: readonly number[];
  readonly total: number;
  /** The part of the total that the provider has not counted. */
  readonly unreported: number;
  /** The total, or its likely value if it is only a bound. An aborted call is billed by this. */
  readonly likely: number;
  readonly bytes: number;
}

/**
 * Starts from the provider's count for the last request, shared among its messages by size, and measures only what
 * has been added. The count is known to be for the start of this prompt when the sizes in bytes agree, so nothing has
 * to forget it when the context is rebuilt.
 *
 * Messages are measured from the newest back. Once they hold `enough` tokens, the older ones get the same rate.
 */
export function weigh(
  prompt: {
    tools: readonly ToolDefinition[];
    system: Message | undefined;
    history: readonly Message[];
    nodes: readonly Node[];
    ending: readonly Message[];
  },
  anchor: Anchor | undefined,
  ruler: Ruler,
  enough = Infinity,
): Weights {
  const head = (by: Ruler) => measureTools(prompt.tools, by) + measureMessage(prompt.system, by);
  const messages = [...prompt.history, ...prompt.ending];
  const sizes = messages.map((message) => measureMessage(message, byteLength));
  let bytes = head(byteLength);
  let reported = 0;
  for (const [index, size] of sizes.entries()) {
    bytes += size;
    if (bytes === anchor?.bytes) reported = index + 1;
  }
  const counted = reported > 0 ? anchor : undefined;
  const rate = counted ? counted.tokens / counted.bytes : 1;
  const weights = sizes.map((size) => size * rate);
  const answer = counted && countOfAnswer(prompt.nodes[reported]);
  if (answer) weights[reported++] = answer;
  const added = { tokens: 0, bytes: 0 };
  for (let index = sizes.length - 1; index >= reported; index--) {
    const size = sizes[index] ?? 0;
    let tokens = size;
    if (added.tokens > enough) tokens = (size * added.tokens) / added.bytes;
    else if (ruler !== byteLength) tokens = measureMessage(messages[index], ruler);
    weights[index] = tokens;
    added.tokens += tokens;
    added.bytes += size;
  }
  const unreported = added.tokens + (counted ? 0 : head(ruler));
  const total = (counted?.tokens ?? 0) + (answer ?? 0) + unreported;
  const slack = ruler === byteLength ? unreported - unreported / USUAL_BYTES_PER_TOKEN : 0;
  return {
    history: weights.slice(0, prompt.history.length),
    total,
    unreported,
    likely: Math.ceil(total - slack),
    bytes,
  };
}
