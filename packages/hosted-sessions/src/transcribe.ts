import type { Sender } from "@turnpike/contracts/conversation";
import { CallOrigin } from "@turnpike/contracts/ledger";
import type { Part } from "@turnpike/contracts/message";
import { callerOf } from "@turnpike/contracts/origin";
import type { Labels } from "@turnpike/contracts/turn_options";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Destination } from "./destination.ts";

/** Replaces a recording with its words, if transcription is set up. Any other part is returned as it is. */
export async function transcribe(
  context: ServiceContext,
  { address, session }: Destination,
  sender: Sender | undefined,
  part: Part,
  labels?: Labels,
): Promise<Part> {
  if (part.kind?.$case !== "media" || !part.kind.value.mimeType.startsWith("audio/")) return part;
  const info = session ?? (await context.bus.log.info(address));
  const origin = CallOrigin.create({
    purpose: "transcription",
    agent: info?.agent,
    ownAgent: info?.ownAgent,
    ...(sender && callerOf(sender, info)),
    ...(labels?.user && { user: labels.user }),
    tags: labels && { values: labels.tags },
  });
  // Most installations never transcribe, so ingress loads the providers' code only here.
  return (await import("@turnpike/inference")).transcribe(context, { address, origin }, part);
}
