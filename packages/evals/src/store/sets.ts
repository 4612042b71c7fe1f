import { encode } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import { EvalCase, EvalSet } from "@turnpike/contracts/eval";
import { compareAndSet, isConflict, purge } from "@turnpike/nats";
import { hasExpectation, stepsOf } from "../steps.ts";
import { removeCases } from "./erase.ts";
import { Keys, type SourceKey } from "./keys.ts";
import { encodeRecord, type Records } from "./records.ts";
import {
  type CaseEntry,
  type CaseFilter,
  entryOf,
  isToken,
  STREAM,
  sourceOf,
  subjectOf,
  subjectsOf,
} from "./subjects.ts";

/** A case is stored in its own message and never as a blob, so it has to fit in one. */
const MAX_CASE_KB = 500;
const MAX_CASE_STEPS = 500;
/** A case's id is a digest of its messages, and then one of its whole content. */
const ID_LENGTH = { messages: 12, content: 8 };
const MAX_SET = { cases: 5000, steps: 50_000 };
const MAX_TENANT = { sets: 100, cases: 20_000, megabytes: 500 };

/** A case in the form in which it is stored. */
export interface EncodedCase {
  readonly entry: CaseEntry;
  readonly body: Uint8Array;
}

/** A case as it is read, with the key for the answers to it. */
export interface OpenedCase {
  readonly sequence: number;
  readonly value: EvalCase;
  readonly key: SourceKey;
}

/** One tenant's sets and their cases. */
export class Sets {
  readonly #records: Records;
  readonly #tenant: string;
  readonly #keys: Keys;

  constructor(records: Records, tenant: string) {
    this.#records = records;
    this.#tenant = tenant;
    this.#keys = new Keys(records, tenant);
  }

  /** By name, and without their sizes. */
  async list(): Promise<EvalSet[]> {
    const subjects = [...(await this.#records.subjects(subjectOf(this.#tenant, "set", "*"))).keys()].sort();
    const sets = await Promise.all(subjects.map((subject) => this.#records.newest("set", subject)));
    return sets.filter((set) => set !== undefined);
  }

  async find(name: string): Promise<EvalSet | undefined> {
    return isToken(name) ? this.#records.newest("set", subjectOf(this.#tenant, "set", name)) : undefined;
  }

  async withSizes(set: EvalSet): Promise<EvalSet> {
    const entries = await this.entries({ set: set.name });
    return { ...set, cases: entries.length, steps: total(entries, "steps") };
  }

  async entries(filter: CaseFilter): Promise<CaseEntry[]> {
    return [...(await this.#records.subjects(subjectsOf(this.#tenant, "case", filter))).keys()].map(entryOf);
  }

  async findCase(set: string, id: string): Promise<OpenedCase | undefined> {
    return isToken(id) ? (await this.cases({ set, id }).next()).value : undefined;
  }

  /** The oldest first, after a sequence. */
  async *cases(filter: CaseFilter, after = 0): AsyncGenerator<OpenedCase, undefined> {
    const subjects = subjectsOf(this.#tenant, "case", filter);
    for await (const { subject, sequence, value } of this.#records.walk("evalCase", subjects, after)) {
      const entry = entryOf(subject);
      const key = await this.#keys.find(entry.source);
      const content = key?.decrypt(value);
      // A case that was stored while its session or user was being erased has outlived its key.
      if (key && content) yield { sequence, value: EvalCase.decode(content), key };
      else await this.removeCase(entry);
    }
  }

  /**
   * Gives a case its id and encrypts it. Once this has returned, any later erasure of its source makes it unreadable.
   * Throws if it has no step or is too large.
   */
  async encode(set: string, given: EvalCase): Promise<EncodedCase> {
    const steps = stepsOf(given);
    if (steps.length === 0) throw new TurnpikeError("invalid", "no_steps", "It has no message to answer.");
    const content = encode(EvalCase, { ...given, id: "", name: "" });
    if (steps.length > MAX_CASE_STEPS || content.length > MAX_CASE_KB * 1000) {
      const size = `It has ${steps.length} steps in ${Math.ceil(content.length / 1000)} KB`;
      const message = `${size}, and a case holds at most ${MAX_CASE_STEPS} steps and ${MAX_CASE_KB} KB.`;
      throw new TurnpikeError("too_large", "case_too_large", message);
    }
    const source = sourceOf(this.#tenant, given);
    const key = await this.#keys.findOrCreate(source);
    const messages = encode(EvalCase, { ...EvalCase.create(), nodes: given.nodes });
    const id = key.idOf(messages, ID_LENGTH.messages) + key.idOf(content, ID_LENGTH.content);
    const body = encodeRecord("evalCase", key.encrypt(encode(EvalCase, { ...given, id })));
    const sizes = [steps.length, steps.filter(hasExpectation).length, body.length];
    return { entry: entryOf(subjectOf(this.#tenant, "case", set, source, id, ...sizes)), body };
  }

  /** Stores the cases that the set lacks, each in place of any earlier copy of its conversation. */
  async add(name: string, cases: readonly EncodedCase[], createdBy: string) {
    const held = await this.entries({});
    const inSet = held.filter(({ set }) => set === name);
    const known = new Set(inSet.map(({ id }) => id));
    const fresh = [...new Map(cases.map((one) => [one.entry.id, one])).values()].filter(
      ({ entry }) => !known.has(entry.id),
    );
    const given = new Set(cases.map(({ entry }) => entry.id));
    const conversations = new Set(cases.map(({ entry }) => conversationOf(entry)));
    const replaced = new Set(inSet.filter((entry) => !given.has(entry.id) && conversations.has(conversationOf(entry))));
    requireRoom(name, [...held.filter((entry) => !replaced.has(entry)), ...fresh.map(({ entry }) => entry)]);

    await compareAndSet(this.#records.entry("set", subjectOf(this.#tenant, "set", name)), async (set) => {
      if (set) return undefined;
      if ((await this.list()).length >= MAX_TENANT.sets) throw full(`A tenant has at most ${MAX_TENANT.sets} sets.`);
      return EvalSet.create({ name, createdBy, createdMs: Date.now() });
    });
    await Promise.all(
      fresh.map(({ entry, body }) =>
        this.#records.append(entry.subject, body, 0).catch((error: unknown) => {
          if (!isConflict(error)) throw error;
        }),
      ),
    );
    for (const entry of replaced) await this.removeCase(entry);
    return { added: fresh.length, replaced: replaced.size };
  }

  /** Removes a case and the answers to it. */
  removeCase({ set, id }: Pick<CaseEntry, "set" | "id">): Promise<number> {
    return removeCases(this.#records.nats, this.#tenant, { set, id });
  }

  /** The set's own record goes last, so that a deletion which was cut short can be repeated. */
  async remove(set: string): Promise<void> {
    const { nats } = this.#records;
    await purge(nats, STREAM, subjectOf(this.#tenant, "run", set, "*"));
    await removeCases(nats, this.#tenant, { set });
    await purge(nats, STREAM, subjectOf(this.#tenant, "set", set));
  }
}

/** The same for all copies of one session, and for imports with the same user and messages. */
function conversationOf({ source, id }: CaseEntry): string {
  return source.startsWith("session-") ? source : `${source} ${id.slice(0, ID_LENGTH.messages)}`;
}

export function total(entries: readonly CaseEntry[], size: "steps" | "expectations" | "bytes"): number {
  return entries.reduce((sum, entry) => sum + entry[size], 0);
}

/** `entries` are all the cases that the tenant would have. */
function requireRoom(name: string, entries: readonly CaseEntry[]): void {
  const inSet = entries.filter(({ set }) => set === name);
  if (inSet.length > MAX_SET.cases || total(inSet, "steps") > MAX_SET.steps) {
    throw full(`A set holds at most ${MAX_SET.cases} cases and ${MAX_SET.steps} steps.`);
  }
  if (entries.length > MAX_TENANT.cases || total(entries, "bytes") > MAX_TENANT.megabytes * 1e6) {
    throw full(`A tenant's sets hold at most ${MAX_TENANT.cases} cases and ${MAX_TENANT.megabytes} MB.`);
  }
}

function full(limit: string): TurnpikeError {
  return new TurnpikeError("too_large", "sets_full", `${limit} Delete what you no longer need with \`eval delete\`.`);
}
