import type { RequestEnded } from "@turnpike/contracts/gateway";
import { type Message, Role } from "@turnpike/contracts/message";
import type { GatewaySession } from "@turnpike/contracts/state";
import { digestOf, type History } from "./history.ts";

/** How a request relates to the earlier requests of its session. */
export type RequestRelation =
  /** It repeats a request that got no complete answer. */
  | { readonly kind: "retry"; readonly from: RequestEnded }
  /** It adds to an earlier request and that request's answer. */
  | { readonly kind: "continued"; readonly from: RequestEnded }
  /** It follows an earlier answer, but what came before that answer has been replaced, cut or reordered. */
  | { readonly kind: "rebuilt"; readonly from: RequestEnded }
  | { readonly kind: "unrelated"; readonly from?: undefined };

export function recognise({ requests }: GatewaySession, history: History): RequestRelation {
  const failed = requests.findLast((request) => !request.answer && request.history === history.digestOfRequest());
  const isStillFailed = failed && requests.findLast(({ stage }) => stage === failed.stage) === failed;
  if (isStillFailed) return { kind: "retry", from: failed };

  const lastAnswer = history.messages[history.answered - 1];
  if (!lastAnswer) return { kind: "unrelated" };
  const answer = digestOf(lastAnswer);
  const continued = requests.findLast(
    (request) => request.answer === answer && request.history === history.digestOfAnswered(),
  );
  if (continued) return { kind: "continued", from: continued };
  const rebuilt = requests.findLast((request) => request.answer === answer);
  return rebuilt ? { kind: "rebuilt", from: rebuilt } : { kind: "unrelated" };
}

/** Whether the user has said something since the last answer. Some clients send a tool's images as the user's. */
export function hasNewInput({ tail }: History): boolean {
  return tail.every(({ role }) => role === Role.USER) ? tail.length > 0 : tail.some(isUserText);
}

export function isUserText({ role, parts }: Message): boolean {
  return role === Role.USER && parts.some(({ kind }) => kind?.$case === "text");
}
