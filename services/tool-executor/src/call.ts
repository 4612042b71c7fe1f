import { beforeHeavyWork } from "@turnpike/concurrency";
import type { Agent } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import type { ToolResult } from "@turnpike/contracts/message";
import { textsOf } from "@turnpike/contracts/parts";
import type { ToolJob, ToolOutcome } from "@turnpike/contracts/work";
import { type Address, addressKey, type Delivery } from "@turnpike/nats";
import { faultPoint, type ServiceContext } from "@turnpike/service-kit";
import { toolJobId, UNKNOWN_OUTCOME } from "@turnpike/session";
import {
  invalidArguments,
  type Output,
  storeResult,
  type Tool,
  type ToolContext,
  textOutput,
  toResult,
} from "@turnpike/tools";
import { isAwaited } from "./awaited.ts";
import type { FastToolTracker } from "./fast-tool-tracker.ts";
import type { StartPermit, StartPermits } from "./start-permits.ts";
import type { Toolbox } from "./toolbox.ts";

/** A call is ended this long before its deadline, so that the session gets a result that says what happened. */
const REPORT_MS = 1000;
const TOO_LATE = "The tool did not run, because its time was up before it could start.";

/** What the calls on one replica share. */
export interface Executor extends ServiceContext {
  readonly toolbox: Toolbox;
  readonly knowledge: ToolContext["knowledge"];
  readonly permits: StartPermits;
  readonly fastTools: FastToolTracker;
}

/** Identifies a call. The deadline is included to tell it from a call of an erased session that had the same id. */
export function callKey(address: Address, job: ToolJob): string {
  return `${addressKey(address)}.${toolJobId(job)}.${Math.round(job.deadlineMs)}`;
}

/** The time at which a call is ended, whether it is running or still waiting to start. */
export function endOfCall({ tools }: Agent, { deadlineMs }: ToolJob): number {
  return deadlineMs - reportMsOf(tools.timeoutMs);
}

/** How long before its deadline a job with this timeout is ended. */
export function reportMsOf(timeoutMs: number): number {
  return Math.min(REPORT_MS, timeoutMs / 4);
}

/** What a job sends back to its session. A check's result comes with its verdict. */
export type WorkResult = ToolResult & Pick<ToolOutcome, "passed">;

/** One attempt to run a tool call. Any failure of the tool becomes a result that the model can read. */
export class ToolCallAttempt {
  readonly #executor: Executor;
  /** The queue delivery of the job. It is undefined for a quick call, which does not go through the queue. */
  readonly #delivery: Delivery<ToolJob> | undefined;
  readonly #context: ToolContext;
  readonly #ended = new AbortController();
  /** Rejects when the call is cancelled or out of time, since a tool may ignore its signal. */
  readonly #cutShort = Promise.withResolvers<never>();
  readonly #endsAtMs: number;
  #isCancelled = false;
  #outputSoFar = () => "";

  constructor(executor: Executor, job: ToolJob, agent: Agent, address: Address, delivery?: Delivery<ToolJob>) {
    const config = executor.config();
    const onTimeout = (outputSoFar: () => string) => {
      this.#outputSoFar = outputSoFar;
    };
    this.#executor = executor;
    this.#delivery = delivery;
    this.#context = {
      address,
      job,
      agent,
      config,
      bus: executor.bus,
      agents: executor.agents,
      ledger: executor.ledger,
      logger: executor.logger,
      knowledge: executor.knowledge,
      signal: this.#ended.signal,
      onTimeout,
    };
    this.#endsAtMs = endOfCall(agent, job);
    this.#cutShort.promise.catch(() => {});
  }

  /** Ends the call because nobody is waiting for its result any more. */
  cancel(): void {
    this.#isCancelled = true;
    this.#end();
  }

  /** Keeps the tool from starting, because its time ran out while it waited. Its result then says so. */
  expire(): void {
    this.#end();
  }

  /**
   * Runs the call. Returns undefined if there is no result to send. Throws only if NATS fails before the tool starts.
   */
  async result(): Promise<ToolResult | undefined> {
    const timer = setTimeout(() => this.#end(), this.#endsAtMs - Date.now());
    const output = await this.#output().finally(() => clearTimeout(timer));
    if (!output || this.#isCancelled) return undefined;
    // Parsing a large output, masking it and storing it are each a long step.
    const size = textsOf(output.parts).reduce((sum, text) => sum + text.length, 0);
    await beforeHeavyWork(size);
    const result = toResult(output, this.#context);
    await beforeHeavyWork(size);
    // A result that is not stored here is sent in full, and turn-runner stores it after running the hooks.
    return this.#context.job.mayStoreResult ? storeResult(result, this.#context).catch(() => result) : result;
  }

  async #output(): Promise<Output | undefined> {
    const { bus, toolbox, permits } = this.#executor;
    const { address, agent, job } = this.#context;
    const finding = toolbox.find(agent, job.call?.name ?? "", address);
    const found = await Promise.race([finding, this.#cutShort.promise]).catch(failed);
    const tool = "prepare" in found ? found : undefined;
    if (!this.#delivery && tool?.local) return this.#run(tool, undefined);
    // Any other call can be observed outside Turnpike, so it runs only if the log shows that its session waits for it.
    if (!(await isAwaited(bus, address, job))) return undefined;
    if (!this.#delivery) return tool?.readOnly ? this.#run(tool, undefined) : undefined;

    // The start is recorded even if the tool cannot be found now, since an earlier delivery may have found and run it.
    const permit = tool?.repeatable ? undefined : await permits.record(callKey(address, job), this.#delivery);
    if (permit === "duplicate") return undefined;
    if (permit === "superseded") return this.#abandon();
    if (permit === "interrupted") {
      return textOutput(`The process that ran this call stopped, and it was not run again. ${UNKNOWN_OUTCOME}`, true);
    }
    return "prepare" in found ? this.#run(found, permit) : found;
  }

  async #run(tool: Tool, permit: StartPermit | undefined): Promise<Output | undefined> {
    let start: () => Promise<Output>;
    try {
      start = tool.prepare(argumentsOf(this.#context.job), this.#context);
    } catch (error) {
      return failed(error);
    }
    if (!tool.readOnly) faultPoint("tool-executor.before-run");
    // The clock is read here because timers fire late in a process that was paused.
    const isOver = () => this.#ended.signal.aborted || Date.now() >= this.#endsAtMs;
    while (permit && !permit.isValid() && !isOver()) if (!(await permit.renew())) return this.#abandon();
    if (isOver()) return textOutput(TOO_LATE, true);

    const startedAt = performance.now();
    const output = await Promise.race([start(), this.#cutShort.promise]).catch((error: unknown) =>
      this.#ended.signal.aborted ? this.#timedOut(tool) : failed(error),
    );
    if (tool.readOnly) this.#executor.fastTools.record(tool.definition.name, performance.now() - startedAt);
    else faultPoint("tool-executor.after-run");
    return output;
  }

  #timedOut({ readOnly }: Tool): Output {
    const soFar = this.#outputSoFar();
    const sentences = [
      `The tool timed out, and was cancelled: its limit is ${this.#context.agent.tools.timeoutMs / 1000} s.`,
      !readOnly && UNKNOWN_OUTCOME,
      soFar && `Its output so far:\n${soFar}`,
    ];
    return textOutput(sentences.filter(Boolean).join(" "), true);
  }

  /** Drops the delivery without an ack, which would delete the item that another executor is now responsible for. */
  #abandon(): undefined {
    this.#delivery?.abandon();
  }

  #end(): void {
    this.#cutShort.reject(new Error(TOO_LATE));
    this.#ended.abort();
  }
}

function failed(error: unknown): Output {
  return textOutput(describeError(error), true);
}

function argumentsOf({ call }: ToolJob): object {
  let input: unknown;
  try {
    input = JSON.parse(call?.arguments.trim() || "{}") ?? {};
  } catch (error) {
    throw invalidArguments(describeError(error));
  }
  if (typeof input !== "object" || input === null || Array.isArray(input)) throw invalidArguments("expected an object");
  return input;
}
