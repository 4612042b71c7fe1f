import type { Media, Part } from "@turnpike/contracts/message";
import { Inexpressible, type Settings } from "./protocol.ts";

/** The words of some parts, without reasoning, calls or media. */
export function textOf(parts: readonly Part[]): string {
  let text = "";
  for (const { kind } of parts) {
    if (kind?.$case === "text" || kind?.$case === "refusal") text += text ? `\n\n${kind.value}` : kind.value;
  }
  return text;
}

export const isMedia = (part: Part) => part.kind?.$case === "media";

/** A part's signature, if this is the endpoint that issued it. */
export function ownSignature({ signature }: Part, { target }: Settings): string | undefined {
  return signature?.issuer === target.endpoint.id ? signature.value : undefined;
}

type Attachment = { name: string; mimeType: string } & (
  | { kind: "text"; text: string }
  | { kind: "image" | "pdf" | "audio"; url: string; base64?: string }
);

/** Sorts media into the kinds that protocols know. Inline bytes get a data URL, and a text file becomes text. */
export function attachment({ mimeType, fileName: name, source }: Media, { target }: Settings): Attachment {
  if (!source || source.$case === "blob") throw new Inexpressible("a file whose content was not loaded");
  const bytes =
    source.$case === "data"
      ? Buffer.from(source.value.buffer, source.value.byteOffset, source.value.length)
      : undefined;
  if (bytes && /^text\/|^application\/(json|xml|yaml)/.test(mimeType)) {
    return { kind: "text", name, mimeType, text: `${name ? `${name}:\n` : ""}${new TextDecoder().decode(bytes)}` };
  }
  const kind = mimeType === "application/pdf" ? "pdf" : mimeType.split("/")[0];
  if (kind !== "image" && kind !== "pdf" && kind !== "audio") throw new Inexpressible(`a file of type ${mimeType}`);
  if (kind === "image" && !target.info.images) throw new Inexpressible("images");
  const base64 = bytes?.toString("base64");
  return { kind, name, mimeType, base64, url: bytes ? `data:${mimeType};base64,${base64}` : String(source.value) };
}
