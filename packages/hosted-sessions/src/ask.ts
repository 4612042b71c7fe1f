import { createHash } from "node:crypto";
import { beforeHeavyWork } from "@turnpike/concurrency";
import { encode } from "@turnpike/contracts/codec";
import { Conversation } from "@turnpike/contracts/conversation";
import { Status } from "@turnpike/contracts/event";
import { Say } from "@turnpike/contracts/inbound";
import type { Message } from "@turnpike/contracts/message";
import { fullName } from "@turnpike/contracts/owned-name";
import { textOf } from "@turnpike/contracts/parts";
import type { IndexedSession } from "@turnpike/contracts/request";
import type { Update } from "@turnpike/contracts/session_service";
import { indexDigest, sessionKind, withoutInstructions } from "@turnpike/event-store";
import type { ApiCall, ServiceContext } from "@turnpike/service-kit";
import { type Destination, keyOfCaller, namedSession } from "./destination.ts";
import { type PreviousAnswer, splitHistory, treeToImport } from "./history.ts";
import { digestHistory } from "./history-digest.ts";
import { labelsFor } from "./labels.ts";
import { checkHistorySize } from "./message-size.ts";
import { sessionFor, unknownSession } from "./ownership.ts";
import { sayAction, type UserMessage } from "./say.ts";
import { standingOf } from "./standing.ts";
import { unansweredSessions } from "./unanswered.ts";
import { converseAndWait, type RequestIdentity } from "./waiting-caller.ts";

/** The refusals that mean that a session is not, or no longer, the request's conversation. */
const OTHER_CONVERSATION = ["branch_moved", "nothing_to_join", "call_ended", "unknown_call"];

/** A request to a hosted agent over one of the HTTP model APIs. */
export interface Question {
  readonly agent: string;
  /** The value of `x-session-id`, or an empty string. */
  readonly sessionName: string;
  readonly idempotencyKey: string;
  /** All the request's messages but the system's. After `previous`, they are only what follows it. */
  readonly messages: readonly Message[];
  readonly message: Omit<UserMessage, "parts" | "results" | "history">;
  /** The size of the request's body. */
  readonly bytes: number;
  readonly previous?: PreviousAnswer | undefined;
  readonly hasId?: RequestIdentity["hasId"];
}

export interface PlacedRequest {
  readonly to: Required<Destination>;
  /** The updates up to the outcome, `accepted` first. Iterate over them, because that ends the subscription. */
  readonly updates: AsyncGenerator<Update>;
}

/**
 * Gives a request to the session that it belongs to. That is the session that it names, or else the one whose turn it
 * repeats, or else the one whose active branch is its history, or else a new one that holds its history.
 */
export async function ask(context: ServiceContext, call: ApiCall, question: Question): Promise<PlacedRequest> {
  const { agent, sessionName, idempotencyKey, messages, message, bytes, previous, hasId } = question;
  const { caller } = call;
  await beforeHeavyWork(bytes);
  const split = splitHistory(messages);
  const user = message.user ?? "";
  const keyInScope = keyOfCaller(caller, user, idempotencyKey);
  const own = await namedSession(context, caller, agent, previous ? "" : sessionName, keyInScope);
  const { value: say } = await sayAction(context, call, own, {
    ...message,
    parts: split.parts,
    results: split.results,
  });
  await beforeHeavyWork(bytes);
  const identityAfter = (...before: readonly unknown[]) => ({ ...identify(call, say, idempotencyKey, before), hasId });
  if (sessionName && !previous) {
    const identity = identityAfter(split.answered.length, textOf(split.answered.at(-1)?.parts));
    return { to: own, updates: converseAndWait(context, call, own, say, identity) };
  }
  checkHistorySize(split.answered);

  const scope = [
    caller.key,
    user,
    own.session.ownAgent ? fullName(caller.tenant, own.session.agent) : own.session.agent,
    ...(previous ? [previous.address.sessionId, previous.leafId] : []),
  ];
  const digests = digestHistory(scope, messages, message.options?.instructions);
  await beforeHeavyWork(bytes);
  // A caller that follows a response by its id will not send the history back, so its answer is not indexed.
  const history = previous ? "" : digests.whole;
  const identity = {
    ...identityAfter(digests.whole),
    history,
    follows: previous || digests.answerKey ? comparable(say, digests.whole) : "",
  };
  const request = new UnnamedRequest(context, call, own, say, identity);
  const placed =
    (await request.join()) ??
    (previous ? await request.follow(previous) : digests.answerKey && (await request.continue(digests.answerKey)));
  if (placed) return placed;
  const branch = await previous?.branch();
  const labels = branch?.user ? labelsFor(branch.user, say.labels) : say.labels;
  const copied = branch?.nodes ?? [];
  return request.start({
    labels,
    history: await treeToImport(context, split, copied),
    lastCopiedId: copied.at(-1)?.id,
  });
}

/** Like `converse`, for a gRPC caller that waits for its answer. `isNew` says that the caller named no session. */
export async function* chat(
  context: ServiceContext,
  call: ApiCall,
  to: Destination,
  say: Say,
  { idempotencyKey, isNew }: { readonly idempotencyKey: string; readonly isNew: boolean },
): AsyncGenerator<Update> {
  const { address, session } = to;
  const identity = identify(call, say, idempotencyKey, isNew ? [session?.agent] : []);
  if (!isNew || !session) return yield* converseAndWait(context, call, to, say, identity);
  const request = new UnnamedRequest(context, call, { address, session }, say, identity);
  yield* ((await request.join()) ?? request.start({})).updates;
}

/** What a retry must repeat of a history. Tool results belong to their turn even if the system text is new. */
function comparable({ results }: Say, history: string): string {
  return results ? withoutInstructions(history) : history;
}

/** `before` stands for what the request holds besides its message. */
function identify({ caller }: ApiCall, say: Say, idempotencyKey: string, before: readonly unknown[]): RequestIdentity {
  if (idempotencyKey) return { idempotencyKey, digest: "" };
  const hash = createHash("sha256").update(JSON.stringify([caller.tenant, caller.key, before]));
  return { idempotencyKey, digest: hash.update(encode(Say, say)).digest("base64url").slice(0, 22) };
}

/**
 * A request that names no session, and the ways in which it can get one. The index only says which session to ask. The
 * session's log decides, so of two requests that claim it at once on different replicas, one is refused.
 */
class UnnamedRequest {
  readonly #context: ServiceContext;
  readonly #call: ApiCall;
  /** The session that the request starts if it finds no other. With an idempotency key, its name follows from that. */
  readonly #own: Required<Destination>;
  readonly #say: Say;
  readonly #identity: RequestIdentity;

  constructor(context: ServiceContext, call: ApiCall, own: Required<Destination>, say: Say, identity: RequestIdentity) {
    this.#context = context;
    this.#call = call;
    this.#own = own;
    this.#say = say;
    this.#identity = identity;
  }

  /** Joins the turn of an identical request that started a session, and whose caller left without the answer. */
  async join(): Promise<PlacedRequest | undefined> {
    const { digest } = this.#identity;
    if (!digest) return undefined;
    for await (const indexed of unansweredSessions(this.#context.bus, this.#call.caller.tenant, digest)) {
      const placed = await this.#joinIn(this.#sessionOf(indexed), digest);
      if (placed) return placed;
    }
    return undefined;
  }

  /** Continues the one session that gave the last answer of the request's history, if it has not moved on. */
  async continue(answerKey: string): Promise<PlacedRequest | undefined> {
    const { bus } = this.#context;
    const { tenant, sessionId } = this.#own.address;
    const { idempotencyKey, digest, history = "" } = this.#identity;
    if (idempotencyKey && (await sessionKind(bus, this.#own.address))) return undefined;
    // The history may have become ambiguous since the first try, but an idempotency key still says whose it is.
    const retryKey = idempotencyKey && indexDigest("idempotency", sessionId);
    const triedBefore = retryKey ? await bus.histories.first({ tenant, digest: retryKey }) : undefined;
    const found = triedBefore ?? (await bus.histories.first({ tenant, digest: answerKey }));
    if (!found) return undefined;
    const { nodeId } = found.session;
    const to = this.#sessionOf(found.session);
    const isThis = (other: string) => comparable(this.#say, other) === comparable(this.#say, history);
    const standing = triedBefore ? "open" : await standingOf(bus, to.address, nodeId, isThis);
    if (found.isAmbiguous) {
      // No request can continue the session any more, but the one that already has may be retried.
      return standing === "continued by this" && digest ? this.#joinIn(to, "") : undefined;
    }
    if (standing === "moved on") return undefined;
    return this.#claim(to, { ...this.#say, afterNodeId: nodeId }, retryKey);
  }

  /** Continues the session of the answer that the request names, if it has not moved on. */
  async follow({ address, leafId }: PreviousAnswer): Promise<PlacedRequest | undefined> {
    const session = await this.#context.bus.log.info(address);
    if (!session) throw unknownSession(address.sessionId);
    return this.#claim({ address, session }, { ...this.#say, afterNodeId: leafId }, "");
  }

  start(opening: Partial<Pick<Say, "history" | "lastCopiedId" | "labels">>): PlacedRequest {
    const identity = { ...this.#identity, retryKey: this.#identity.digest };
    const say = { ...this.#say, results: undefined, ...opening };
    return { to: this.#own, updates: converseAndWait(this.#context, this.#call, this.#own, say, identity) };
  }

  /** The session compares only the digests, so it need not be sent what the request says. */
  #joinIn(to: Required<Destination>, retryKey: string): Promise<PlacedRequest | undefined> {
    return this.#claim(to, Say.create({ tools: this.#say.tools, joinOnly: true }), retryKey);
  }

  /** Sends the message, and waits for the session to take it or refuse it. */
  async #claim(to: Required<Destination>, say: Say, retryKey: string): Promise<PlacedRequest | undefined> {
    const updates = converseAndWait(this.#context, this.#call, to, say, { ...this.#identity, retryKey });
    const read: Update[] = [];
    let isRefused = false;
    for (let next = await updates.next(); !next.done; next = await updates.next()) {
      const { kind } = next.value;
      read.push(next.value);
      if (kind?.$case === "events") {
        const [accepted] = read.flatMap(({ kind }) => (kind?.$case === "accepted" ? [kind.value] : []));
        isRefused = kind.value.events.some(({ kind }) => {
          if (kind?.$case !== "messageEnded" || kind.value.messageId !== accepted?.messageId) return false;
          return kind.value.status === Status.REFUSED && OTHER_CONVERSATION.includes(kind.value.failure?.code ?? "");
        });
        if (!isRefused) break;
      }
    }
    return isRefused ? undefined : { to, updates: resume(read, updates) };
  }

  /** The index lists only sessions that this caller began, but its role may have changed since. */
  #sessionOf({ sessionId, name }: IndexedSession): Required<Destination> {
    const { agent, ownAgent, conversation } = this.#own.session;
    const naming = { agent, ownAgent, name, conversation: Conversation.create({ ...conversation, peerId: name }) };
    const own = sessionFor(this.#call.caller, naming, true);
    return own.address.sessionId === sessionId ? own : sessionFor(this.#call.caller, naming, false);
  }
}

/** Yields the updates that have been read from a generator, and then its others. */
async function* resume(read: readonly Update[], rest: AsyncGenerator<Update>): AsyncGenerator<Update> {
  try {
    yield* read;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}
