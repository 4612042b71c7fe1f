import { describeError } from "@turnpike/contracts/error";
import type { Event, Lease, SessionInfo } from "@turnpike/contracts/event";
import type { SessionState } from "@turnpike/contracts/state";
import type { Labels } from "@turnpike/contracts/turn_options";
import type { HostedSession } from "@turnpike/hosted-sessions/session-store";
import type { Address } from "@turnpike/nats";
import { type Change, decide, type Input, labelsOf, type Policy } from "@turnpike/session";
import type { AgentPolicy } from "./build-policy.ts";
import { departures, withPresences } from "./callers.ts";
import { requestsOnlyIn } from "./pending-effects.ts";
import { runLocalCalls } from "./quick-calls.ts";
import { readForRecall, recallAudiences } from "./recall.ts";
import type { Runner } from "./runner.ts";
import { prepareResult } from "./tool-results.ts";

/** Runs inputs through `decide`, one after another, and collects their events for one commit. It appends nothing. */
export class CommitBuilder {
  /** All the inputs of a commit are decided with this timestamp. */
  readonly timeMs = Date.now();
  readonly inputs: Input[] = [];
  readonly events: Event[] = [];
  /** The state after the events so far. */
  state: SessionState;
  /** The policy of the state so far. It is set by `prepare`. */
  policy: AgentPolicy | undefined;
  readonly #runner: Runner;
  readonly #address: Address;
  readonly #session: HostedSession;
  /** The memories that this commit has read, and whose they are. */
  #recall: { readonly audiences: string; readonly memory: Policy["memory"] } | undefined;

  constructor(runner: Runner, address: Address, session: HostedSession) {
    this.#runner = runner;
    this.#address = address;
    this.#session = session;
    this.state = session.state;
  }

  /** Finds the session's policy. Call this before `add`, with all the inputs: a new session's first names its agent. */
  prepare(inputs: readonly Input[]): AgentPolicy | Promise<AgentPolicy> {
    const { state } = this;
    const session = state.info ? state : { info: infoOf(state, inputs), turn: state.turn, settings: state.settings };
    const found = this.#runner.policies.find(this.#address.tenant, session);
    if (found instanceof Promise) return found.then((policy) => (this.policy = policy));
    this.policy = found;
    return found;
  }

  /** Without a lease, the input is recorded and no work starts because of it. */
  async add(input: Input, lease: Lease | undefined): Promise<void> {
    const policy = this.policy ?? (await this.prepare([input]));
    const info = infoOf(this.state, [input]);
    const origin = {
      ...this.#address,
      agent: info?.agent ?? "",
      ownAgent: info?.ownAgent,
      labels: labelsWith(this.state, input),
    };
    const prepared = await prepareResult(this.#runner, origin, policy.agent, this.state, input);
    const { bus } = this.#runner;
    const before = this.state;
    const complete = await withPresences(bus, before, prepared);
    await this.#readMemories(policy, before);
    let change = this.#decide(complete, policy, lease);
    const after = policy.next && change.state.lastTurn > before.lastTurn ? policy.next : policy;
    // A message that creates the session, or names its user, changes whose memories it is to be decided with.
    if (await this.#readMemories(after, change.state)) change = this.#decide(complete, policy, lease);
    const { events, state } = change;
    this.inputs.push(input);
    this.events.push(...events);
    this.state = state;
    this.policy = after;
    for (const departure of await departures(bus, before, state)) await this.add(departure, lease);
  }

  /** Adds the results of the local tool calls that this commit requests. Those results may start further calls. */
  async addLocalResults(lease: Lease | undefined): Promise<void> {
    let alreadyAsked = this.#session.state;
    while (this.state !== alreadyAsked && this.state.turn?.calls.length) {
      const results = await runLocalCalls(this.#runner, this.#address, requestsOnlyIn(this.state, alreadyAsked));
      alreadyAsked = this.state;
      for (const result of results) await this.add(result, lease);
    }
  }

  /** Reads the memories that a state may be shown, unless this commit already has. Returns whether that changed them. */
  async #readMemories({ agent }: AgentPolicy, state: SessionState): Promise<boolean> {
    const audiences = recallAudiences(this.#runner, this.#address, agent, state);
    const earlier = this.#recall;
    if (!audiences || audiences.join() === earlier?.audiences) return false;
    this.#recall = { audiences: audiences.join(), memory: await readForRecall(this.#runner, this.#address, audiences) };
    return this.#recall.memory !== earlier?.memory;
  }

  /** If `decide` throws, a failure is recorded instead. Otherwise each redelivery would throw and block the session. */
  #decide(input: Input, ofAgent: Policy, lease: Lease | undefined): Change {
    const { damage } = this.#session;
    const memory = this.#recall?.memory;
    const policy = damage ? { ...ofAgent, fault: damage, next: undefined } : memory ? { ...ofAgent, memory } : ofAgent;
    const context = { policy, nowMs: this.timeMs, head: this.#session.head, lease };
    try {
      return decide(this.state, input, context);
    } catch (error) {
      this.#runner.logger.error({ err: error, ...this.#address }, "an input could not be processed");
      const fault = { code: "internal", message: `The turn could not be processed: ${describeError(error)}` };
      const message = input.type === "Admit" ? input.message : undefined;
      return decide(
        this.state,
        { type: "GiveUp", message, failure: fault },
        { ...context, policy: { ...policy, fault, next: undefined } },
      );
    }
  }
}

/** A new session takes its agent from its first message. */
function infoOf(state: SessionState, inputs: readonly Input[]): SessionInfo | undefined {
  return state.info ?? inputs.find((input) => input.type === "Admit")?.session;
}

/** The hooks see the results in a message before it is admitted, so the state does not have its user and tags yet. */
function labelsWith(state: SessionState, input: Input): Labels | undefined {
  const known = labelsOf(state);
  const action = input.type === "Admit" ? input.message.action : undefined;
  const given = action?.$case === "say" ? action.value.labels : undefined;
  return given ? { user: given.user || (known?.user ?? ""), tags: { ...known?.tags, ...given.tags } } : known;
}
