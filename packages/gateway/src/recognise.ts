import type { Bookmark } from "@turnpike/contracts/gateway";
import { Role } from "@turnpike/contracts/message";
import { digestOf, type History } from "./history.ts";
import type { Journal } from "./journal.ts";

/** How a request stands to the ones before it. */
export type Relation =
  /** It repeats a request that got no complete answer. */
  | { readonly kind: "retry"; readonly from: Bookmark }
  /** It adds to an earlier request and that request's answer. */
  | { readonly kind: "continued"; readonly from: Bookmark }
  /** It follows an earlier answer, but what came before that answer has been replaced, cut or reordered. */
  | { readonly kind: "rebuilt"; readonly from: Bookmark }
  | { readonly kind: "unrelated"; readonly from?: undefined };

export function recognise(journal: Journal, history: History): Relation {
  const failed = journal.find((mark) => !mark.answer && mark.history === history.digestOfRequest());
  const isStillFailed = failed && journal.find(({ stage }) => stage?.number === failed.stage?.number) === failed;
  if (isStillFailed) return { kind: "retry", from: failed };

  const lastAnswer = history.messages[history.answered - 1];
  if (!lastAnswer) return { kind: "unrelated" };
  const answer = digestOf(lastAnswer);
  const continued = journal.find((mark) => mark.answer === answer && mark.history === history.digestOfAnswered());
  if (continued) return { kind: "continued", from: continued };
  const rebuilt = journal.find((mark) => mark.answer === answer);
  return rebuilt ? { kind: "rebuilt", from: rebuilt } : { kind: "unrelated" };
}

/** Whether the user has said something since the last answer. Some clients send a tool's images as the user's. */
export function hasNewInput({ tail }: History): boolean {
  const fromUser = tail.filter(({ role }) => role === Role.USER);
  if (fromUser.length === tail.length) return tail.length > 0;
  return fromUser.some(({ parts }) => parts.some(({ kind }) => kind?.$case === "text"));
}
