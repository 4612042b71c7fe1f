import type { Failure } from "@turnpike/contracts/attempt";
import { encode } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type EvalAnswer, type EvalComparison, EvalResult, type EvalRun } from "@turnpike/contracts/eval";
import { compareAndSet, purge } from "@turnpike/nats";
import { compare } from "../comparison.ts";
import { Keys, type SourceKey } from "./keys.ts";
import { encodeRecord, type Records, type Stored } from "./records.ts";
import { Sets } from "./sets.ts";
import { type CaseEntry, isToken, STREAM, sourceIn, subjectOf, subjectsOf } from "./subjects.ts";

const KEPT_RUNS = 20;
const MAX_RUNNING = 4;

type RunKey = Pick<EvalRun, "set" | "id">;

/** One tenant's runs and their results. */
export class Runs {
  readonly #records: Records;
  readonly #tenant: string;

  constructor(records: Records, tenant: string) {
    this.#records = records;
    this.#tenant = tenant;
  }

  /** The newest first. */
  async list(set: string): Promise<EvalRun[]> {
    return this.#read([...(await this.#subjects(set, "*")).keys()]);
  }

  async find(id: string, set?: string): Promise<EvalRun | undefined> {
    if (!isToken(id)) return undefined;
    const subjects = set ? [this.#subjectOf({ set, id })] : [...(await this.#subjects("*", id)).keys()];
    return (await this.#read(subjects))[0];
  }

  /** Stores a new run, and deletes the oldest of its set beyond those that are kept. */
  async create(run: EvalRun): Promise<void> {
    // A run gets its second record when it ends.
    const running = [...(await this.#subjects("*", "*"))].filter(([, records]) => records === 1);
    if (running.length >= MAX_RUNNING) {
      const message = `A tenant has at most ${MAX_RUNNING} runs going at once. Wait for one, or cancel it.`;
      throw new TurnpikeError("exhausted", "too_many_runs", message);
    }
    await this.#records.append(this.#subjectOf(run), encodeRecord("run", run), 0);
    for (const old of (await this.list(run.set)).slice(KEPT_RUNS)) {
      if (old.status === "running") continue;
      await purge(this.#records.nats, STREAM, this.#resultSubjects(old));
      await purge(this.#records.nats, STREAM, this.#subjectOf(old));
    }
  }

  /** Ends a run with the comparison of its results so far, unless it has ended or been deleted. */
  async end(key: RunKey, status: "completed" | "cancelled" | "failed", failure?: Failure) {
    const { previous, written } = await compareAndSet(this.#records.entry("run", this.#subjectOf(key)), async (run) => {
      if (run?.status !== "running") return undefined;
      const results = await this.grades(run);
      const comparison = await this.compare(run, results);
      return { ...run, status, failure, comparison, stepsDone: results.length, endedMs: Date.now() };
    });
    return written ?? previous;
  }

  /** Compares results over those of the run's cases that have not been erased. */
  async compare({ set, caseIds, grading, repeats }: EvalRun, results: readonly EvalResult[]): Promise<EvalComparison> {
    const entries = await this.casesOf({ set, caseIds });
    const stepsByCase = new Map(entries.map(({ id, steps }) => [id, steps * repeats]));
    return compare(results, { stepsByCase, isJudged: !!grading?.judge, tolerance: grading?.tolerance ?? 0 });
  }

  async casesOf({ set, caseIds }: Pick<EvalRun, "set" | "caseIds">): Promise<CaseEntry[]> {
    const wanted = new Set(caseIds);
    return (await new Sets(this.#records, this.#tenant).entries({ set })).filter(({ id }) => wanted.has(id));
  }

  async countResults(run: RunKey): Promise<number> {
    return (await this.#records.subjects(this.#resultSubjects(run))).values().reduce((sum, count) => sum + count, 0);
  }

  /** A run's results without their text. `resultAt` reads the whole of one. */
  async grades(run: RunKey): Promise<(EvalResult & { readonly sequence: number })[]> {
    return Array.fromAsync(this.#records.scan("result", this.#resultSubjects(run)), ({ sequence, value }) => {
      return { ...(value.grade ?? EvalResult.create()), sequence };
    });
  }

  async resultAt(sequence: number): Promise<EvalResult | undefined> {
    const stored = await this.#records.at("result", sequence);
    return stored && this.#decrypt(stored);
  }

  /** Every run's results for the cases of one session or user. */
  async *resultsOf(source: string): AsyncGenerator<EvalResult> {
    for await (const stored of this.#records.walk("result", subjectsOf(this.#tenant, "result", { source }))) {
      const result = await this.#decrypt(stored);
      if (result) yield result;
    }
  }

  /** How many results a case has, and the sequence that the next result must follow. */
  async progressOf(run: RunKey, entry: CaseEntry): Promise<{ done: number; sequence: number }> {
    const { value, revision } = await this.#records.entry("result", this.#resultSubject(run, entry)).read();
    const { round = 0, step = 0 } = value?.grade ?? {};
    return { done: round * entry.steps + step, sequence: revision };
  }

  /**
   * Stores a case's next result, and returns its sequence. It throws a conflict if another replica has stored that step.
   * If the case has been removed meanwhile, so is the result, and this returns undefined.
   */
  async append(
    run: RunKey,
    entry: CaseEntry & { readonly key: SourceKey },
    result: EvalResult,
    previous: number,
  ): Promise<number | undefined> {
    const subject = this.#resultSubject(run, entry);
    const grade = { ...result, baseline: withoutText(result.baseline), candidate: withoutText(result.candidate) };
    const body = encodeRecord("result", { grade, whole: entry.key.encrypt(encode(EvalResult, result)) });
    const sequence = await this.#records.append(subject, body, previous);
    if ((await this.#records.subjects(entry.subject)).size > 0) return sequence;
    await purge(this.#records.nats, STREAM, subject);
    return undefined;
  }

  /** Undefined if its case has been erased. */
  async #decrypt({ subject, value: { whole } }: Stored<"result">): Promise<EvalResult | undefined> {
    const key = await new Keys(this.#records, this.#tenant).find(sourceIn(subject));
    const content = whole && key?.decrypt(whole);
    return content && EvalResult.decode(content);
  }

  async #read(subjects: readonly string[]): Promise<EvalRun[]> {
    const runs = await Promise.all(subjects.map((subject) => this.#records.newest("run", subject)));
    return runs.filter((run) => run !== undefined).sort((one, other) => other.startedMs - one.startedMs);
  }

  #subjects(set: string, id: string) {
    return this.#records.subjects(this.#subjectOf({ set, id }));
  }

  #subjectOf({ set, id }: RunKey): string {
    return subjectOf(this.#tenant, "run", set, id);
  }

  #resultSubjects({ set, id }: RunKey): string {
    return subjectsOf(this.#tenant, "result", { set }, id);
  }

  #resultSubject(run: RunKey, entry: CaseEntry): string {
    return subjectsOf(this.#tenant, "result", entry, run.id);
  }
}

/** A failure's message goes too, because a provider may quote the request in it. */
function withoutText(answer: EvalAnswer | undefined): EvalAnswer | undefined {
  const failure = answer?.failure && { code: answer.failure.code, message: "" };
  return answer && { ...answer, parts: [], reason: "", failure };
}
