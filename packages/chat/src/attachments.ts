import type { Attachment } from "@turnpike/chat-adapters";
import { retry } from "@turnpike/concurrency";
import type { Sender } from "@turnpike/contracts/conversation";
import { describeError } from "@turnpike/contracts/error";
import type { Part } from "@turnpike/contracts/message";
import { isForModels, textPart } from "@turnpike/contracts/parts";
import { type Destination, transcribe } from "@turnpike/hosted-sessions";
import type { ServiceContext } from "@turnpike/service-kit";

/** The most that Telegram lets a bot download. */
const MAX_BYTES = 20 * 1024 * 1024;

/**
 * Turns an attachment into a message part for the model. An attachment that cannot be passed on becomes a note, so that
 * the agent can tell the user what is wrong.
 */
export async function partOf(
  context: ServiceContext,
  to: Destination,
  sender: Sender,
  attachment: Attachment,
): Promise<Part> {
  const [mimeType = ""] = attachment.mimeType.toLowerCase().split(";");
  const isAudio = mimeType.startsWith("audio/");
  if (isAudio && !context.config().transcription) return noteOf(attachment, "transcription is not set up");
  if (!isAudio && !isForModels(mimeType)) return noteOf(attachment, "no model reads this type");
  if (attachment.bytes > MAX_BYTES) return noteOf(attachment, `it is larger than ${MAX_BYTES >> 20} MB`);
  try {
    const value = await retry(() => download(attachment), { maxAttempts: 3, initialDelayMs: 500 });
    const source = { $case: "data", value } as const;
    const part: Part = { kind: { $case: "media", value: { mimeType, fileName: attachment.name, source } } };
    return await transcribe(context, to, sender, part);
  } catch (error) {
    context.logger.warn({ mimeType, cause: describeError(error) }, "an attachment could not be read");
    return noteOf(attachment, `it could not be ${isAudio ? "transcribed" : "downloaded"}`);
  }
}

export function noteOf({ name, mimeType }: Attachment, whyNotShown: string): Part {
  return textPart(`\n[Attached ${JSON.stringify(name)} (${mimeType}), which you cannot see: ${whyNotShown}.]`);
}

async function download(attachment: Attachment): Promise<Uint8Array> {
  const response = await attachment.fetch();
  if (!response.ok) throw new Error(`the platform answered ${response.status}`);
  return response.bytes();
}
