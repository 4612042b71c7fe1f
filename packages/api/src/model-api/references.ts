import {
  type AnswerKey,
  Fields,
  inputItems,
  type Json,
  parseAnswerId,
  referencedId,
  writeOutput,
} from "@turnpike/client-protocols";
import { beforeHeavyWork } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ResponseStored } from "@turnpike/contracts/gateway";
import { type PreviousAnswer, reachesSession } from "@turnpike/hosted-sessions";
import { AGENT_PREFIX, MAX_BODY_BYTES, type ModelExchange, parseModelJson } from "@turnpike/http";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { gatewaySessionOf } from "@turnpike/tasks";
import { AnswerLog } from "./answer-log.ts";
import { readBranch } from "./branch.ts";
import { HostedAnswer } from "./hosted-answer.ts";

export interface Resolved {
  readonly exchange: ModelExchange;
  readonly previous?: PreviousAnswer;
}

export function hasReferences({ protocol, body }: ModelExchange): boolean {
  if (protocol.name !== "openai-responses") return false;
  const { input, previous_response_id } = body.json;
  return !!previous_response_id || (Array.isArray(input) && input.some((item) => referencedId(item) !== undefined));
}

/**
 * Resolves `previous_response_id` and `item_reference` from the log. The request comes back as if its client had sent
 * the whole conversation, except that a hosted agent's response is followed in its session.
 */
export async function resolveReferences(context: ServiceContext, exchange: ModelExchange): Promise<Resolved> {
  const { body } = exchange;
  const resolver = new Resolver(context, exchange);
  const input = await resolver.items(inputItems(body));
  const previousId = body.optionalText("previous_response_id");
  const withBody = (changes: Json) => ({
    ...exchange,
    body: new Fields({ ...body.json, ...changes }),
    bytes: resolver.bytes,
  });
  if (!previousId) return { exchange: withBody({ input }) };

  const key = await resolver.keyOf(previousId);
  if (!key || key.index !== undefined) throw unknownResponse(previousId);
  if (key.source !== "gateway") {
    return { exchange: withBody({ input }), previous: await resolver.previousAnswer(key, previousId) };
  }
  const earlier = await resolver.conversation(key, previousId);
  const changes = earlier ? { input: [...earlier, ...input], previous_response_id: undefined } : { input };
  return { exchange: { ...withBody(changes), previous: key } };
}

class Resolver {
  /** The size of the request, with all that has been read for it. */
  bytes: number;
  readonly #context: ServiceContext;
  readonly #exchange: ModelExchange;
  readonly #logs = new Map<string, AnswerLog>();
  readonly #outputs = new Map<string, readonly Json[]>();

  constructor(context: ServiceContext, exchange: ModelExchange) {
    this.#context = context;
    this.#exchange = exchange;
    this.bytes = exchange.bytes;
  }

  /** What an id stands for, unless it is in a session that the caller does not reach. */
  async keyOf(id: string): Promise<ReturnType<typeof parseAnswerId>> {
    const { caller } = this.#exchange;
    const key = parseAnswerId(id);
    if (!key || this.#logs.has(key.sessionId)) return key;
    // A task's key is good only for its own model calls, so it can refer only to those.
    if (caller.task) return key.sessionId === gatewaySessionOf(caller.task.id) ? key : undefined;
    return (await reachesSession(this.#context.bus, caller, key.sessionId)) ? key : undefined;
  }

  /** Replaces each reference with its item. The newest comes first, because that is how the log is read. */
  async items(given: readonly Json[]): Promise<Json[]> {
    const items: Json[] = [];
    const seen = new Set<string>();
    let following: string | undefined;
    for (const item of given.toReversed()) {
      const id = referencedId(item);
      if (id === undefined) items.push(item);
      // A client may refer to a message once for each of its parts.
      else if (id !== following) {
        if (seen.has(id)) throw invalid(`The input refers to the item ${quoted(id)} twice.`);
        seen.add(id);
        items.push(await this.#item(id));
      }
      following = id;
    }
    return items.reverse();
  }

  async previousAnswer(key: AnswerKey, id: string): Promise<PreviousAnswer> {
    const log = this.#logOf(key);
    const answer = await this.#hostedAnswer(key);
    if (!answer) throw unknownResponse(id);
    const model = AGENT_PREFIX + (await this.#context.bus.log.info(log.address))?.agent;
    if (model !== this.#exchange.model) throw invalid(`The response ${id} can be followed only by the model ${model}.`);
    if (!answer.isDone) throw invalid(`The response ${id} is still in progress, so it cannot be followed yet.`);
    if (answer.failure) throw invalid(`The response ${id} has no answer to follow. Follow the one before it.`);
    const [{ address }, { leafId }] = [log, answer];
    return {
      address,
      leafId,
      branch: () => readBranch(this.#context.bus, address, leafId, (bytes) => this.#count(bytes)),
    };
  }

  /** The items that led to a response of the gateway, and then its output. Undefined if only its provider has them. */
  async conversation(key: AnswerKey, id: string): Promise<Json[] | undefined> {
    const log = this.#logOf(key);
    const newest = await log.response(key.token);
    if (!newest || newest.id !== id) throw unknownResponse(id);
    if (newest.atProvider) return this.#leaveToProvider(id);
    const lists: string[] = [];
    let preamble: string | undefined;
    for (let stored: ResponseStored | undefined = newest; ; stored = await log.response(stored.previousToken)) {
      if (!stored) throw unknownResponse(id);
      preamble ??= stored.preamble;
      lists.push(stored.output, stored.input);
      if (!stored.previousToken) break;
    }
    return this.#parse([...lists, preamble ?? "[]"].reverse());
  }

  async #item(id: string): Promise<Json> {
    const key = await this.keyOf(id);
    const item = key?.index === undefined ? undefined : (await this.#output(key))[key.index];
    if (item?.id !== id) throw new TurnpikeError("not_found", "item_not_found", notFound("item", id));
    if (item.type === "item_reference") this.#leaveToProvider(id);
    return item;
  }

  async #output(key: AnswerKey): Promise<readonly Json[]> {
    const name = `${key.source} ${key.sessionId} ${key.token}`;
    let output = this.#outputs.get(name);
    if (output) return output;
    if (key.source === "gateway") {
      const stored = await this.#logOf(key).response(key.token);
      output = stored ? await this.#parse([stored.output]) : [];
    } else {
      const answer = await this.#hostedAnswer(key);
      const isAnswered = answer?.isDone && !answer.failure;
      output = isAnswered ? await this.#parse([JSON.stringify(writeOutput(answer.result.parts, key))]) : [];
    }
    this.#outputs.set(name, output);
    return output;
  }

  async #hostedAnswer(key: AnswerKey): Promise<HostedAnswer | undefined> {
    const log = this.#logOf(key);
    const message = await log.message(key.token);
    if (!message) return undefined;
    const answer = new HostedAnswer(key.source === "hostedStream");
    for await (const update of log.updates(message)) {
      answer.read(update);
      if (answer.isDone) break;
    }
    return answer;
  }

  #leaveToProvider(id: string): undefined {
    if (!this.#exchange.model.startsWith(AGENT_PREFIX)) return;
    throw invalid(`Only the provider has the content of ${quoted(id)}, so a hosted agent cannot be given it.`);
  }

  /** Parses and joins lists of items. */
  async #parse(lists: readonly string[]): Promise<Json[]> {
    const bytes = lists.reduce((sum, list) => sum + Buffer.byteLength(list), 0);
    this.#count(bytes);
    await beforeHeavyWork(bytes);
    return ((await parseModelJson(Buffer.from(`[${lists.join()}]`))) as Json[][]).flat();
  }

  /** What references bring in is held to the same limits as a request's body. */
  #count(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > MAX_BODY_BYTES) {
      const message = `With what it refers to, this request is over ${MAX_BODY_BYTES >> 20} MB.`;
      throw new TurnpikeError("too_large", "body_too_large", message);
    }
    this.#exchange.permit.reserve(this.bytes);
  }

  #logOf({ sessionId }: AnswerKey): AnswerLog {
    const { tenant } = this.#exchange.caller;
    const log = this.#logs.get(sessionId) ?? new AnswerLog(this.#context.bus, { tenant, sessionId });
    this.#logs.set(sessionId, log);
    return log;
  }
}

/** OpenAI answers an unknown response with a 400 and this code, and an unknown item with a 404. */
function unknownResponse(id: string): TurnpikeError {
  return invalid(notFound("response", id), "previous_response_not_found");
}

function notFound(what: string, id: string): string {
  return (
    `There is no ${what} ${quoted(id)}. Either Turnpike did not give out this id to you, or its session was ` +
    'erased, or it was not stored ("store": false, or a plan with storeContent off). Send the conversation itself.'
  );
}

function quoted(id: string): string {
  return JSON.stringify(id.slice(0, 200));
}
