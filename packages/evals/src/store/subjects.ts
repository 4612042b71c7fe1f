// The stream EVALS has these subjects below `tp.evals.<tenant>`:
//
//   set.<set>
//   run.<set>.<run>
//   key.<source>
//   case.<set>.<source>.<case>.<steps>.<steps with an expectation>.<bytes>
//   result.<set>.<source>.<case>.<run>
//
// The source is the session or the user that a text is erased with. A case's subject has its sizes, so that sets can be
// counted and limited without reading any conversation.
import type { EvalCase } from "@turnpike/contracts/eval";
import { userDigest } from "@turnpike/event-store";
import type { Address, Nats } from "@turnpike/nats";

export const STREAM = "EVALS";
export const QUEUE = "EVAL_RUNS";

/** Neither the stream nor the queue exists until regression sets have been used. */
export async function exists({ manager }: Nats, name: typeof STREAM | typeof QUEUE): Promise<boolean> {
  return (await Array.fromAsync(manager.streams.names())).includes(name);
}

/** What is known of a case without reading it. */
export interface CaseEntry {
  readonly subject: string;
  readonly set: string;
  readonly source: string;
  readonly id: string;
  readonly steps: number;
  readonly expectations: number;
  readonly bytes: number;
}

/** Chooses cases, and their results. A field that is absent matches all. */
export type CaseFilter = Partial<Pick<CaseEntry, "set" | "source" | "id">>;

/** Whether a name or an id can be part of a subject. Check each one that a caller gives. */
export function isToken(text: string): boolean {
  return /^[\w-]{1,64}$/.test(text);
}

/** A session or an end user. */
export type Owner = Address | { readonly tenant: string; readonly user: string };

export function sourceOf(tenant: string, { sessionId, user }: Partial<Pick<EvalCase, "sessionId" | "user">>): string {
  if (sessionId) return `session-${sessionId}`;
  return user ? `user-${userDigest(tenant, user)}` : "none";
}

export function subjectOf(
  tenant: string,
  kind: "set" | "run" | "key" | "case" | "result",
  ...tokens: (string | number)[]
) {
  return ["tp.evals", tenant, kind, ...tokens].join(".");
}

export function subjectsOf(tenant: string, kind: "case" | "result", filter: CaseFilter, rest = ">"): string {
  return subjectOf(tenant, kind, filter.set ?? "*", filter.source ?? "*", filter.id ?? "*", rest);
}

/** The source of a case's or a result's subject. */
export function sourceIn(subject: string): string {
  return subject.split(".")[5] ?? "";
}

/** The session that a message of any stream is erased with, if it is a key, a case or a result of one. */
export function sessionOfCase(subject: string): Address | undefined {
  const [, tenant, sessionId] =
    /^tp\.evals\.([^.]+)\.(?:key|(?:case|result)\.[^.]+)\.session-([^.]+)/.exec(subject) ?? [];
  return tenant && sessionId ? { tenant, sessionId } : undefined;
}

export function entryOf(subject: string): CaseEntry {
  const [set = "", source = "", id = "", steps, expectations, bytes] = subject.split(".").slice(4);
  return { subject, set, source, id, steps: Number(steps), expectations: Number(expectations), bytes: Number(bytes) };
}
