import type { Media, Part } from "@turnpike/contracts/message";
import { holdsMedia } from "@turnpike/contracts/parts";
import type { Address } from "@turnpike/nats";
import type { Bus } from "./bus.ts";

/**
 * Moves inline media into the object store and leaves a reference in its place, so that events stay small. Parts
 * without inline media are returned unchanged.
 */
export function storeMedia(bus: Bus, address: Address, parts: Part[]): Part[] | Promise<Part[]> {
  if (!holdsMedia(parts, isData)) return parts;
  const stored = parts.map(async (part): Promise<Part> => {
    const { kind } = part;
    if (kind?.$case === "toolResult") {
      const inner = await storeMedia(bus, address, kind.value.parts);
      return { ...part, kind: { ...kind, value: { ...kind.value, parts: inner } } };
    }
    if (kind?.$case !== "media" || kind.value.source?.$case !== "data") return part;
    const source = { $case: "blob", value: await bus.blobs.put(address, kind.value.source.value) } as const;
    return { ...part, kind: { ...kind, value: { ...kind.value, source } } };
  });
  return Promise.all(stored);
}

function isData({ source }: Media): boolean {
  return source?.$case === "data";
}
