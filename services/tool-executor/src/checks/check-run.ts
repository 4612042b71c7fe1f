import { type Agent, type Check, mask } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { textResult } from "@turnpike/contracts/parts";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/nats";
import { faultPoint } from "@turnpike/service-kit";
import { CHECK_CALL, type CheckVerdict, MAX_REASON_CHARS, shorten } from "@turnpike/session";
import { isCheckAwaited } from "../awaited.ts";
import { type Executor, reportMsOf, type WorkResult } from "../call.ts";
import { runCheckCommand } from "./command.ts";

/** One delivery of a check by command or by URL. A check runs again after a crash, so no start is recorded. */
export class CheckRun {
  readonly #executor: Executor;
  readonly #job: ToolJob;
  readonly #agent: Agent;
  readonly #address: Address;
  readonly #ended = new AbortController();
  #isCancelled = false;
  #outputSoFar = () => "";

  constructor(executor: Executor, job: ToolJob, agent: Agent, address: Address) {
    this.#agent = agent;
    this.#executor = executor;
    this.#job = job;
    this.#address = address;
  }

  /** Ends the check because nobody is waiting for its result any more. */
  cancel(): void {
    this.#isCancelled = true;
    this.#ended.abort();
  }

  /** Keeps the check from starting, because its time ran out while it waited. */
  expire(): void {
    this.#ended.abort();
  }

  /** Runs the check. Returns undefined if there is no result to send. */
  async result(): Promise<WorkResult | undefined> {
    const job = this.#job;
    if (!(await isCheckAwaited(this.#executor.bus, this.#address, job.epoch))) return undefined;
    const { workers } = this.#executor.config();
    const agent = this.#agent;
    const check = job.check?.owner === "worker" ? workers[job.check.worker]?.check : agent.check;
    const timeoutMs = check?.timeoutMs ?? agent.tools.timeoutMs;
    using _timer = setTimeout(() => this.#ended.abort(), job.deadlineMs - reportMsOf(timeoutMs) - Date.now());
    const verdict = await this.#run(check, timeoutMs).catch((error: unknown) => {
      if (!this.#ended.signal.aborted) return `The check gave no verdict. ${describeError(error)}`;
      const soFar = this.#outputSoFar();
      return `The check timed out: its limit is ${timeoutMs / 1000} s.${soFar && ` Its output so far:\n${soFar}`}`;
    });
    if (this.#isCancelled) return undefined;
    faultPoint("tool-executor.after-check");
    return typeof verdict === "string" ? this.#said(verdict, undefined) : this.#said(verdict.reason, verdict.pass);
  }

  async #run(check: Check | undefined, timeoutMs: number): Promise<CheckVerdict> {
    const address = this.#address;
    const { signal } = this.#ended;
    const { agent, check: { worker, subject } = {} } = this.#job;
    const { tenant, sessionId } = address;
    const input = JSON.stringify({ tenant, sessionId, agent, worker: worker || undefined, ...subject });
    signal.throwIfAborted();
    if (check?.url) return (await import("./url.ts")).askCheckService({ ...check, url: check.url }, input, signal);
    if (!check?.command) throw new Error("tool-executor's config does not have it.");
    const onTimeout = (outputSoFar: () => string) => {
      this.#outputSoFar = outputSoFar;
    };
    return runCheckCommand(check, input, timeoutMs, { address, config: this.#executor.config(), signal, onTimeout });
  }

  #said(reason: string, passed: boolean | undefined): WorkResult {
    const masked = mask(reason, this.#executor.config().tools.mask).toWellFormed();
    return { ...textResult(CHECK_CALL.id, shorten(masked, MAX_REASON_CHARS), !passed), passed };
  }
}
