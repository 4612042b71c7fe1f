import { setTimeout as sleep } from "node:timers/promises";
import { backoffDelayMs, jitter, untilAborted } from "@turnpike/concurrency";
import type { Attempt, Candidate } from "@turnpike/contracts/attempt";
import { modelName, sameModel } from "@turnpike/contracts/candidates";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { Role } from "@turnpike/contracts/message";
import { billedCostOf, serviceTierOf } from "./billing.ts";
import type { CallResult, ProviderCall } from "./call.ts";
import { detailOf, withKeyName } from "./details.ts";
import { prepareEmbedding } from "./embedding.ts";
import type { Endpoint } from "./endpoint.ts";
import { AttemptError, isKeyFault, isTransient } from "./errors.ts";
import { ProviderExchange, type Transport } from "./exchange.ts";
import type { CallHealth, Unavailability } from "./health.ts";
import type { PreparedWithMedia } from "./media/fit.ts";
import { hasFilesToFit, type Ineligible, type Prepared, prepare } from "./prepare.ts";
import type { Target, UnusableTarget } from "./target.ts";
import { worstCaseOf } from "./worst-case.ts";

export interface FailoverContext {
  readonly health: CallHealth;
  now(): number;
  resolve(candidate: Candidate): Target | UnusableTarget;
  learnWindow(candidate: Candidate, mayLoad: boolean): Promise<void> | undefined;
  /** Returns a promise only if the server has to be asked. */
  dropsMessages(call: ProviderCall, prepared: Prepared): Promise<boolean> | undefined;
  transport(endpoint: Endpoint): Transport;
}

interface PreparedCandidate {
  readonly candidate: Candidate;
  readonly prepared: Prepared & Partial<PreparedWithMedia>;
}

/** How many times the last candidate is retried, once no other is left. */
const MAX_RETRIES = 2;
const BACKOFF = { initialDelayMs: 400 };
/** After this long, a check of a model's cooldown and rate limit has to be made again. */
const STALE_ADMISSION_MS = 1000;

/** How providers word the refusal of a file. */
const BLAMES_FILE = /image|vision|multimodal|media|pdf|document|audio|download|\bfile\b/i;

const STOPPED = new AttemptError("aborted", "the call was stopped");

/** Runs one model call: tries the candidates in order, then those that were held back, then retries the last one. */
export class Failover {
  readonly #call: ProviderCall;
  readonly #context: FailoverContext;
  readonly #attempts: Attempt[] = [];
  readonly #errors: { option: PreparedCandidate; error: AttemptError }[] = [];
  readonly #held: { option: PreparedCandidate; hold: Unavailability; skip: Attempt }[] = [];
  #tooLarge = false;
  /** The threads that convert files were all busy, so the same request may succeed later. */
  #filesMustWait = false;
  #retryWaitLeftMs: number;

  constructor(call: ProviderCall, context: FailoverContext) {
    this.#call = call;
    this.#context = context;
    this.#retryWaitLeftMs = call.maxRetryWaitMs ?? 10_000;
  }

  async run(): Promise<CallResult> {
    const result = (await this.#tryInOrder()) ?? (await this.#tryHeld()) ?? (await this.#retryLast());
    return result ?? this.#exhausted();
  }

  async #tryInOrder(): Promise<CallResult | undefined> {
    for (const candidate of this.#call.candidates) {
      if (this.#call.signal.aborted) return undefined;
      if (this.#attempts.some((attempt) => sameModel(attempt.candidate, candidate))) continue;
      const learning = !this.#call.request.embedding && this.#context.learnWindow(candidate, true);
      if (learning) await untilAborted(learning, this.#call.signal);
      const target = this.#context.resolve(candidate);
      if ("problem" in target) {
        this.#skip(candidate, target.problem);
        continue;
      }
      const result = await this.#try(candidate, target);
      if (result) return result;
    }
    return undefined;
  }

  /** Tries a candidate, and moves on to the provider's next API key if the failure is tied to this key. */
  async #try(candidate: Candidate, target: Target): Promise<CallResult | undefined> {
    const { request } = this.#call;
    const prepared = hasFilesToFit(request)
      ? await this.#prepareWithMedia(candidate, target, false)
      : (request.embedding ? prepareEmbedding : prepare)(this.#call, candidate, target);
    if (this.#call.signal.aborted) return undefined;
    if ("reason" in prepared) {
      this.#tooLarge ||= "overflow" in prepared;
      this.#skip(candidate, withKeyName(prepared.reason, target.endpoint));
      // The request may hold encrypted content that only another key's endpoint can accept.
      return target.spare && this.#try(candidate, target.spare);
    }
    const option = { candidate, prepared };
    const admission = this.#context.health.admit(target, false);
    const hold = admission && (await admission);
    if (hold) this.#held.push({ option, hold, skip: this.#skip(candidate, withKeyName(hold.reason, target.endpoint)) });
    const result = hold ? undefined : await this.#attempt(option);
    if (result || !target.spare) return result;
    const cause = hold?.cause ?? this.#errors.at(-1)?.error.class ?? "";
    return isKeyFault(cause) ? this.#try(candidate, target.spare) : undefined;
  }

  async #prepareWithMedia(
    candidate: Candidate,
    target: Target,
    latestOnly: boolean,
  ): Promise<PreparedCandidate["prepared"] | Ineligible> {
    const { prepareWithMedia } = await import("./media/fit.ts");
    const { candidates, signal } = this.#call;
    const targets = candidates.map((other) => this.#context.resolve(other)).filter((other) => "endpoint" in other);
    const preparing = prepareWithMedia(this.#call, candidate, target, { targets, latestOnly });
    const prepared = await untilAborted(preparing, signal).catch((error: unknown) => {
      this.#filesMustWait ||= error instanceof TurnpikeError && error.code === "overloaded";
      return { reason: `its files could not be prepared (${describeError(error)})` };
    });
    return prepared ?? { reason: STOPPED.message };
  }

  /**
   * A provider may refuse a file for a reason that no rule knows, such as an address that has expired. If that file is
   * in the history, it would fail every later turn, so the candidate gets one more try without the earlier files.
   */
  async #retryWithoutEarlierFiles({
    candidate,
    prepared: { target },
  }: PreparedCandidate): Promise<CallResult | undefined> {
    const prepared = await this.#prepareWithMedia(candidate, target, true);
    if ("reason" in prepared) return undefined;
    const option = { candidate, prepared: { ...prepared, hasEarlierFiles: false } };
    return (await this.#waitForTurn(option)) ? this.#attempt(option) : undefined;
  }

  /**
   * Tries the candidates that a cooldown or rate limit held back. Nothing else is left, and they may have recovered.
   */
  async #tryHeld(): Promise<CallResult | undefined> {
    for (const { option, skip } of this.#held.toSorted((a, b) => a.hold.waitMs - b.hold.waitMs)) {
      if (!(await this.#waitForTurn(option))) continue;
      this.#attempts.splice(this.#attempts.indexOf(skip), 1);
      const result = await this.#attempt(option);
      if (result) return result;
    }
    return undefined;
  }

  async #retryLast(): Promise<CallResult | undefined> {
    for (let retries = 0; retries < MAX_RETRIES; retries++) {
      const last = this.#lastError();
      if (!last || !isTransient(last.error.class)) return undefined;
      const { option, error } = last;
      const waited = error.retryAfterMs
        ? this.#waitAtLeast(error.retryAfterMs)
        : this.#wait(backoffDelayMs(retries, BACKOFF));
      if (!(await waited) || !(await this.#waitForRetryBudget(option))) return undefined;
      if (!(await this.#waitForTurn(option))) return undefined;
      const result = await this.#attempt(option, true);
      if (result) return result;
    }
    return undefined;
  }

  /** A call that finds the budget empty waits without sending, so that it still gets through after a short outage. */
  async #waitForRetryBudget({ prepared }: PreparedCandidate): Promise<boolean> {
    for (let waits = 0; !this.#context.health.takeRetry(prepared.target); waits++) {
      if (!(await this.#wait(backoffDelayMs(waits, BACKOFF)))) return false;
    }
    return true;
  }

  async #waitForTurn({ prepared }: PreparedCandidate): Promise<boolean> {
    while (!this.#call.signal.aborted) {
      const hold = await this.#context.health.admit(prepared.target, true);
      if (!hold) return true;
      if (!(await this.#waitAtLeast(hold.waitMs))) break;
    }
    return false;
  }

  /** Waits for up to twice `ms`, so that the calls which wait for the end of one pause do not all arrive together. */
  #waitAtLeast(ms: number): Promise<boolean> {
    return this.#wait(jitter(ms, Math.max(ms, Math.min(2 * ms, this.#retryWaitLeftMs))));
  }

  /** Waits for `ms`. Returns false if that would exceed the remaining retry wait time, or if the call was aborted. */
  async #wait(ms: number): Promise<boolean> {
    if (ms > this.#retryWaitLeftMs) return false;
    this.#retryWaitLeftMs -= ms;
    return sleep(ms, true, { signal: this.#call.signal }).catch(() => false);
  }

  /** Returns the call's result, or undefined if another attempt may follow. */
  async #attempt(option: PreparedCandidate, isRetry = false): Promise<CallResult | undefined> {
    if (this.#call.signal.aborted) return undefined;
    const { candidate, prepared } = option;
    const { target } = prepared;
    const { health, now, transport } = this.#context;
    const { meter, signal } = this.#call;
    const admittedAt = now();
    const dryRun = this.#context.dropsMessages(this.#call, prepared);
    if (dryRun && (await dryRun)) {
      this.#tooLarge = true;
      this.#skip(candidate, `it would drop the oldest messages to fit its window of ${target.info.cutsPromptAt}`);
      return undefined;
    }
    if (signal.aborted) return undefined;
    let charge: ((attempt: Attempt) => void) | undefined;
    try {
      charge = await meter?.start(candidate, () => worstCaseOf(this.#call, prepared));
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof TurnpikeError)) throw error;
      const { code, message, retryAfterMs } = error;
      return { ok: false, failure: { code, message }, retryAfterMs, attempts: this.#attempts };
    }
    // While the call waited for its budget, the provider may have asked for a pause or reached its rate limit.
    const hold = now() - admittedAt > STALE_ADMISSION_MS && (await health.admit(target, true));
    if (hold) {
      const skip = this.#skip(candidate, withKeyName(hold.reason, target.endpoint));
      this.#held.push({ option, hold, skip });
      charge?.(skip);
      return undefined;
    }
    const sent = { sentAt: now(), isRetry };
    const exchange = new ProviderExchange(this.#call, candidate, prepared, () => health.beganAnswer(target));
    let error: AttemptError | undefined = STOPPED;
    try {
      error = await exchange.run(transport(target.endpoint));
    } finally {
      // An attempt costs money even if one of the caller's callbacks has thrown.
      const attempt = attemptOf(option, exchange, error);
      this.#attempts.push(attempt);
      charge?.(attempt);
      this.#call.onSent?.({
        target,
        body: prepared.http.body as string | Buffer,
        mustLimit: meter?.requiresOutputLimit === true,
        latestFilesOnly: prepared.latestOnly === true,
      });
    }
    if (!error) {
      const { usage, parts, finish = "stop", servedModel, isPartial, vectors } = exchange.answer;
      health.succeeded(target, sent);
      const message = { role: Role.ASSISTANT, parts };
      const attempts = this.#attempts;
      return {
        ok: true,
        message,
        usage,
        candidate,
        finish,
        servedModel,
        attempts,
        ...(isPartial && { isPartial }),
        ...(vectors && { vectors }),
      };
    }
    health.failed(target, error, sent);
    this.#errors.push({ option, error });
    const blamesFile = error.class === "bad_request" && BLAMES_FILE.test(error.message);
    if (blamesFile && prepared.hasEarlierFiles && !exchange.delivered) return this.#retryWithoutEarlierFiles(option);
    if (!exchange.delivered || error.class === "aborted") return undefined;
    // Ollama shows only at the end of its answer that it has cut the prompt. The caller can still send a shorter one.
    if (error.class === "overflow") return this.#exhausted();
    return this.#failure("interrupted", "The answer broke off after it had begun.");
  }

  #skip(candidate: Candidate, detail: string): Attempt {
    const skip = { candidate, outcome: "skipped", detail, usage: undefined, durationMs: 0, firstTokenMs: 0 };
    this.#attempts.push(skip);
    return skip;
  }

  /**
   * The error to retry or report. If the last key was rejected, a transient error from another key of the same model
   * takes its place, because that key is worth a retry.
   */
  #lastError() {
    const last = this.#errors.at(-1);
    if (!last || isTransient(last.error.class) || !isKeyFault(last.error.class)) return last;
    const isOtherKey = (option: PreparedCandidate) =>
      option !== last.option && option.candidate === last.option.candidate;
    return this.#errors.findLast(({ option, error }) => isOtherKey(option) && isTransient(error.class)) ?? last;
  }

  #exhausted(): CallResult {
    if (this.#call.signal.aborted) return this.#failure("aborted", "The model call was stopped.");
    const last = this.#lastError()?.error;
    const onlySkips = !last && this.#held.length === 0;
    if (onlySkips && this.#filesMustWait) return this.#failure("overloaded", "Too many files are waiting to be read.");
    if (this.#errors.some(({ error }) => error.class === "overflow") || (onlySkips && this.#tooLarge)) {
      return this.#failure("overflow", "The request does not fit the model's context window.");
    }
    if (onlySkips) return this.#failure("ineligible", "No model can serve this request.");
    const waits = [
      ...this.#held.map(({ hold }) => hold.waitMs),
      ...this.#errors.map(({ error }) => error.retryAfterMs),
    ];
    const retryAfterMs = Math.min(...waits.map((ms) => ms || Infinity));
    const failure = this.#failure(last?.class ?? "cooling_down", "No model answered.");
    return Number.isFinite(retryAfterMs) ? { ...failure, retryAfterMs } : failure;
  }

  #failure(code: string, summary: string): CallResult & { ok: false } {
    const tries = this.#attempts.map(
      ({ candidate, outcome, detail }) => `${modelName(candidate)}: ${outcome}, ${detail}`,
    );
    const reasons = [...Map.groupBy(tries, (text) => text)].map(([text, { length }]) =>
      length > 1 ? `${text}, ${length} times` : text,
    );
    const message = `${summary} ${reasons.join("; ")}`.trim();
    return { ok: false, failure: { code, message, summary }, attempts: this.#attempts };
  }
}

function attemptOf(
  { candidate, prepared: { target } }: PreparedCandidate,
  exchange: ProviderExchange,
  error?: AttemptError,
): Attempt {
  const { usage, progress, hourWrites, hasEnded, billing } = exchange.answer;
  const isBilled =
    !error || hasEnded || progress > 0 || (exchange.billable && /aborted|timeout|oversized/.test(error.class));
  const serviceTier = serviceTierOf(billing, target);
  return {
    candidate,
    outcome: error?.class ?? "ok",
    detail: error ? withKeyName(detailOf(error, target.endpoint), target.endpoint) : "",
    usage: isBilled ? usage : undefined,
    costUsd: isBilled ? billedCostOf(usage, target, billing, hourWrites) : undefined,
    ...(isBilled && hourWrites > 0 && { hourWriteTokens: hourWrites }),
    ...(isBilled && serviceTier && { serviceTier }),
    durationMs: Math.round(performance.now() - exchange.startedAt),
    firstTokenMs: exchange.firstTokenMs,
  };
}
