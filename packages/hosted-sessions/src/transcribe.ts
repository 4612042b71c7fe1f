import { parseCandidate } from "@turnpike/contracts/candidates";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Media, Part } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import type { ServiceContext } from "@turnpike/service";

const TIMEOUT_MS = 60_000;

/** Replaces a recording with its words, if transcription is set up. Any other part is returned as it is. */
export async function transcribe({ config }: ServiceContext, part: Part): Promise<Part> {
  const { transcription, providers } = config();
  const media = part.kind?.$case === "media" ? part.kind.value : undefined;
  if (!transcription || !media?.mimeType.startsWith("audio/") || media.source?.$case !== "data") return part;
  const { resolveEndpoint } = await import("@turnpike/models");
  const { provider, model } = parseCandidate(transcription.model);
  const endpoint = resolveEndpoint(provider, providers, process.env);
  try {
    if (typeof endpoint === "string") throw new Error(endpoint);
    const body = new FormData();
    body.set("model", model);
    body.set("file", new File([Buffer.from(media.source.value)], fileNameOf(media), { type: media.mimeType }));
    if (transcription.language) body.set("language", transcription.language);
    const url = new URL(endpoint.url);
    url.pathname = `${url.pathname.replace(/\/$/, "")}/audio/transcriptions`;
    const headers = { ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }), ...endpoint.headers };
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const { text } = (await response.json()) as { text?: unknown };
    if (typeof text !== "string") throw new Error("its answer has no text");
    return textPart(`[Voice message] ${text.trim()}`);
  } catch (cause) {
    const message = `${transcription.model} could not transcribe the recording: ${describeError(cause)}.`;
    throw new TurnpikeError("unavailable", "not_transcribed", message, { cause });
  }
}

/** The endpoint tells a recording's format by the end of its name. */
function fileNameOf({ fileName, mimeType }: Media): string {
  return fileName.includes(".") ? fileName : `audio.${/^audio\/(?:x-)?(\w+)/.exec(mimeType)?.[1]}`;
}
