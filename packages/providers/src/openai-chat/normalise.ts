import type { Json } from "../protocol.ts";

interface Delta {
  role?: string;
  content?: string | { text?: string; thinking?: { text?: string }[] }[];
  reasoning_content?: string;
  tool_calls?: { index?: number; id?: string; type?: string; function?: { name?: string } }[];
}

type Chunk = { choices?: { index?: number; delta?: Delta; message?: Delta }[] };
type KnownToolCall = { index: number | undefined; id: string | undefined };

/**
 * Repairs stream chunks that the SDKs cannot read. Some servers omit the role, number tool calls from 1 or not at all,
 * or send content as a list.
 */
export function createNormaliser(): (event: Json) => boolean {
  const callsByChoice = new Map<number | undefined, KnownToolCall[]>();
  return ({ choices }: Chunk) => {
    let isChanged = false;
    for (const { index, delta, message = delta } of choices ?? []) {
      if (message && Array.isArray(message.content)) {
        const thoughts = message.content.flatMap(({ thinking = [] }) => thinking.map(({ text }) => text));
        if (thoughts.length > 0) message.reasoning_content = thoughts.join("");
        message.content = message.content.map(({ text }) => text).join("");
        isChanged = true;
      }
      if (!delta) continue;
      let known = callsByChoice.get(index);
      if (!known) {
        known = [];
        callsByChoice.set(index, known);
        isChanged ||= !delta.role;
        delta.role ||= "assistant";
      }
      if (delta.tool_calls) isChanged = renumber(delta.tool_calls, known) || isChanged;
    }
    return isChanged;
  };
}

function renumber(calls: NonNullable<Delta["tool_calls"]>, known: KnownToolCall[]): boolean {
  let isChanged = false;
  for (const call of calls) {
    const { index, id } = call;
    let place = known.findLastIndex((other) => (index ?? other.index) === other.index);
    if (place < 0 || (call.function?.name && (id ? id !== (known[place]?.id ?? id) : index === undefined))) {
      place = known.push({ index, id }) - 1;
      isChanged ||= !call.type;
      call.type ||= "function";
    }
    isChanged ||= index !== place;
    call.index = place;
  }
  return isChanged;
}
