import { TurnpikeError } from "@turnpike/contracts/error";
import { RequestMatch, type StepRequestHead, type StepRequestPiece } from "@turnpike/contracts/step_request";

export interface WholeRequest {
  readonly head: StepRequestHead;
  readonly body: string;
}

/** Joins what `GetStepRequest` streams. */
export async function wholeRequest(pieces: AsyncIterable<StepRequestPiece>): Promise<WholeRequest> {
  let head: StepRequestHead | undefined;
  let body = "";
  for await (const piece of pieces) {
    head ??= piece.head;
    body += piece.body;
  }
  if (head && new TextEncoder().encode(body).length === head.bytes) return { head, body };
  throw new TurnpikeError("unavailable", "incomplete_request", "Only a part of the request arrived. Try again.");
}

export function describeMatch({ match, reason, bytes }: StepRequestHead): string {
  if (match === RequestMatch.EXACT) {
    return `Exact: these ${bytes.toLocaleString("en")} bytes have the checksum that was recorded when they were sent.`;
  }
  if (match === RequestMatch.PARTIAL) return `Partial: ${reason}`;
  return `${match === RequestMatch.DIFFERENT ? "Different" : "Not checked"}: ${reason}`;
}

export function describeRoute({ url, headers }: StepRequestHead): string {
  return [`POST ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join("\n");
}

/** A body indented for reading. */
export function prettyBody(body: string): string {
  return JSON.stringify(JSON.parse(body), null, 2);
}
