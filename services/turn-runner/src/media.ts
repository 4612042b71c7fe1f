import type { Media, Message, Part } from "@turnpike/contracts/message";
import { holdsMedia, textPart } from "@turnpike/contracts/parts";

interface Access {
  fetch(blob: string): Promise<Uint8Array>;
  /** Whether any of the call's candidates does. */
  takesImages(): boolean;
}

/** Replaces references to the object store with their bytes. Most histories have none, and are returned as they are. */
export function withMedia(messages: Message[], access: Access): Message[] | Promise<Message[]> {
  if (!messages.some(({ parts }) => holdsMedia(parts, isBlob))) return messages;
  return Promise.all(messages.map(async (message) => ({ ...message, parts: await resolve(message.parts, access) })));
}

function isBlob({ source }: Media): boolean {
  return source?.$case === "blob";
}

function resolve(parts: readonly Part[], access: Access): Promise<Part[]> {
  return Promise.all(
    parts.map(async (part): Promise<Part> => {
      const { kind } = part;
      if (kind?.$case === "toolResult") {
        const shown = kind.value.parts.flatMap((inner) => forModel(inner, access));
        return { ...part, kind: { ...kind, value: { ...kind.value, parts: await resolve(shown, access) } } };
      }
      if (kind?.$case !== "media" || kind.value.source?.$case !== "blob") return part;
      const source = { $case: "data", value: await access.fetch(kind.value.source.value) } as const;
      return { ...part, kind: { ...kind, value: { ...kind.value, source } } };
    }),
  );
}

/** A tool's image stays in the history, where it would fail every later turn of a model that takes none. */
function forModel(part: Part, access: Access): Part[] {
  if (part.kind?.$case !== "media") return [part];
  if (part.kind.value.forUser) return [];
  const isUnseen = part.kind.value.mimeType.startsWith("image/") && !access.takesImages();
  return [isUnseen ? textPart("[An image, which this model cannot be shown.]") : part];
}
