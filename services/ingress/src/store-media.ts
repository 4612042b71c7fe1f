import type { Part } from "@turnpike/contracts/message";
import type { Address, Bus } from "@turnpike/log";

/** Events hold a reference to media, so that they stay small. Parts without any are returned as they are. */
export function storeMedia(bus: Bus, address: Address, parts: Part[]): Part[] | Promise<Part[]> {
  if (!parts.some(holdsData)) return parts;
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

function holdsData({ kind }: Part): boolean {
  if (kind?.$case === "toolResult") return kind.value.parts.some(holdsData);
  return kind?.$case === "media" && kind.value.source?.$case === "data";
}
