import type { Message, Part } from "@turnpike/contracts/message";

type Fetch = (blob: string) => Promise<Uint8Array>;

/** Replaces references to the object store with their bytes. Most histories have none, and are returned as they are. */
export function withMedia(messages: Message[], fetch: Fetch): Message[] | Promise<Message[]> {
  if (!messages.some(({ parts }) => parts.some(holdsBlob))) return messages;
  return Promise.all(messages.map(async (message) => ({ ...message, parts: await resolve(message.parts, fetch) })));
}

function holdsBlob({ kind }: Part): boolean {
  if (kind?.$case === "toolResult") return kind.value.parts.some(holdsBlob);
  return kind?.$case === "media" && kind.value.source?.$case === "blob";
}

function resolve(parts: readonly Part[], fetch: Fetch): Promise<Part[]> {
  return Promise.all(
    parts.map(async (part): Promise<Part> => {
      const { kind } = part;
      if (kind?.$case === "toolResult") {
        return { ...part, kind: { ...kind, value: { ...kind.value, parts: await resolve(kind.value.parts, fetch) } } };
      }
      if (kind?.$case !== "media" || kind.value.source?.$case !== "blob") return part;
      const source = { $case: "data", value: await fetch(kind.value.source.value) } as const;
      return { ...part, kind: { ...kind, value: { ...kind.value, source } } };
    }),
  );
}
