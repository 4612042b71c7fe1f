import { hash } from "node:crypto";
import { safeName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { SavedDraft } from "@turnpike/contracts/plan";
import type {
  Change,
  ChangePlanRequest as ChangeRequest,
  DiffRequest,
  RollbackRequest,
  SaveDraftRequest,
  Draft as ShownDraft,
} from "@turnpike/contracts/plan_service";
import { checkCount, checkDraftSize, checkHeldSize, checkVersionCount } from "./bounds.ts";
import { type History, lastEdit, predecessor, type Step, type Version } from "./history.ts";
import { type StoredEvent, titleOf, type VersionStore } from "./store.ts";

export interface Draft<V> extends ShownDraft {
  /** The version that publishing the draft would store. It is absent while the draft has problems. */
  readonly version?: V | undefined;
  /** All that the draft would run with. It can change without an event, as when the config file is edited. */
  readonly pinned?: unknown;
}

/** What differs from one kind of versioned thing to another, as it holds for one request. Names are full names. */
export interface Rules<V> {
  /** How many a tenant may have. */
  readonly maxOwned: number;
  /** The draft that was saved, or else the config file's, if there is either. */
  draftOf(name: string, history: History<V>): Draft<V> | undefined | Promise<Draft<V> | undefined>;
  changesOf(from: V | undefined, to: V): Change[];
  /** The copy of an earlier version that a rollback publishes, and what would keep it from running. */
  restored(target: V, history: History<V>): { version: V; problems: readonly string[] };
  /** Whether the operator has something of this short name. */
  isTaken(name: string): boolean;
  /** Throws if these settings must not be stored, even as a draft. It may return more to store with them. */
  checkDraft(settings: object): Partial<SavedDraft> | undefined;
  /** Throws if it cannot be retired. */
  checkRetirement?(name: string): void;
  /** The message for a name that has neither a draft nor a version. */
  describeUnknown(name: string): string;
}

/** A plan or an agent as it was at one moment. A change is stored only if it has not changed since. */
export interface Seen<V> {
  readonly name: string;
  readonly revision: string;
  readonly history: History<V>;
  readonly draft: Draft<V> | undefined;
}

interface Publication<V> {
  /** The version that is active now. */
  readonly version: V | undefined;
  readonly changes: Change[];
}

/** Drafts, publishes, rolls back and retires. Any number of replicas may do so at once. Names come from `ownName`. */
export class Editor<V extends Version, Event extends StoredEvent<V>> {
  readonly #store: VersionStore<V, Event>;
  readonly #rules: Rules<V>;

  /** The store should have caught up. */
  constructor(store: VersionStore<V, Event>, rules: Rules<V>) {
    this.#store = store;
    this.#rules = rules;
  }

  async see(name: string): Promise<Seen<V>> {
    const history = this.#store.history(name);
    const draft = await this.#rules.draftOf(name, history);
    // Moves are not part of the revision, so that they never come between a person's diff and publish.
    const revision = hash("sha256", JSON.stringify([history.editSequence, draft?.pinned])).slice(0, 12);
    return { name, revision, history, draft };
  }

  /** Like `see`, but throws if the name is unknown, or if a revision is given that is not the current one. */
  async open(name: string, revision = ""): Promise<Seen<V>> {
    const seen = await this.see(name);
    if (seen.draft || seen.history.versions.length > 0) return this.#checkRevision(seen, revision);
    throw new TurnpikeError("not_found", `unknown_${this.#store.noun}`, this.#rules.describeUnknown(name));
  }

  async diff({ name, fromVersion, toVersion }: DiffRequest): Promise<Change[]> {
    const { history, draft } = await this.open(name);
    const from = fromVersion ? await this.version(name, fromVersion) : history.active;
    const to = toVersion ? await this.version(name, toVersion) : publishable(this.#store.noun, name, draft);
    return this.#rules.changesOf(from, to);
  }

  async version(name: string, number: number): Promise<V> {
    const found = await this.#store.version(name, number);
    if (found) return found;
    throw new TurnpikeError("not_found", "unknown_version", `${this.#title(name)} has no version ${number}.`);
  }

  async saveDraft({ name, revision, settings = {} }: SaveDraftRequest, author: string): Promise<Seen<V>> {
    const { noun } = this.#store;
    const problem = safeName.safeParse(shortName(name)).error?.issues[0]?.message;
    if (problem) {
      const whose = `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}'s`;
      throw new TurnpikeError("invalid", `bad_${noun}_name`, `That cannot be ${whose} name: ${problem}.`);
    }
    checkDraftSize(noun, settings, ownerOf(name) !== undefined);
    const details = this.#rules.checkDraft(settings);
    return this.#adding(name, async () => {
      const seen = this.#checkRevision(await this.see(name), revision);
      const { saved, active } = seen.history;
      if (saved && !revision) {
        throw stale(
          `${this.#title(name)} already has a saved draft, from ${saved.author}. ` +
            `To replace it, name the revision ${seen.revision}, as with --revision.`,
        );
      }
      const value = { ownPlans: [], ...details, settings, author, baseVersion: active?.number ?? 0 };
      const result = await this.#record(seen, { $case: "draftSaved", value });
      // The draft is stored, so a failure here must not be reported as one of the save.
      await this.#store.pruneDrafts(name).catch(() => {});
      return result;
    });
  }

  async discardDraft({ name, revision }: ChangeRequest): Promise<Seen<V>> {
    const seen = await this.open(name, revision);
    return seen.history.saved ? this.#record(seen, { $case: "draftDiscarded", value: true }) : seen;
  }

  async publish(request: ChangeRequest, author: string): Promise<Publication<V>> {
    const { noun } = this.#store;
    return this.#activate(await this.open(request.name, request.revision), async ({ name, draft, ...seen }) => {
      const version = publishable(noun, name, draft);
      const edit = `Version ${lastEdit(seen.history.versions)?.number} of ${noun} "${shortName(name)}"`;
      const compare = `Compare them with ${this.#diffCommand(name)}`;
      if (draft?.stale && draft.source === "api") {
        throw stale(
          `${edit} was published after its draft was saved. ${compare}, then save the draft again or discard it.`,
        );
      }
      if (draft?.stale && !request.revision) {
        throw stale(
          `${edit} came from the API, and the config file's ${noun} would undo it. ` +
            `${compare}. To go ahead, name the revision ${seen.revision}.`,
        );
      }
      return { version: { ...version, author }, changes: draft?.changes ?? [] };
    });
  }

  async rollback({ name, revision, toVersion }: RollbackRequest, author: string): Promise<Publication<V>> {
    const { noun } = this.#store;
    const prepare = async ({ history }: Seen<V>) => {
      // For what is retired, it is the retirement that is undone.
      const number = toVersion || (history.active ? predecessor(history.versions) : history.versions.length);
      const target = await this.#store.version(name, number);
      if (!target) {
        const wanted = number ? `version ${number}` : "earlier version";
        throw new TurnpikeError(
          "not_found",
          "unknown_version",
          `${this.#title(name)} has no ${wanted} to roll back to.`,
        );
      }
      const { version, problems } = this.#rules.restored(target, history);
      if (problems.length > 0) {
        const message = `Version ${number} of ${noun} "${shortName(name)}" cannot run: ${problems[0]}`;
        throw new TurnpikeError("invalid", `bad_${noun}`, message);
      }
      const copy = { ...version, restores: number, author };
      return { version: copy, changes: this.#rules.changesOf(history.active, copy) };
    };
    const seen = await this.open(name, revision);
    // A rollback brings back what was retired.
    return this.#adding(name, () => this.#activate(seen, prepare));
  }

  async retire({ name, revision }: ChangeRequest): Promise<Seen<V>> {
    const seen = await this.open(name, revision);
    this.#rules.checkRetirement?.(name);
    if (!seen.history.active && !seen.history.saved) return seen;
    return this.#record(seen, { $case: "retired", value: true });
  }

  /** Runs a change. If it would give a tenant one more name, it first checks that the tenant may have that name. */
  #adding<Result>(name: string, change: () => Promise<Result>): Promise<Result> {
    const store = this.#store;
    const tenant = ownerOf(name);
    if (!tenant) return change();
    return store.additions.run(tenant, () => {
      const { active, saved, sequence } = store.history(name);
      if (active || saved) return change();
      if (this.#rules.isTaken(shortName(name))) {
        const message = `${this.#title(name)} is the operator's. Choose another name for your own.`;
        throw new TurnpikeError("conflict", "name_taken", message);
      }
      const used = sequence > 0 ? 0 : store.countUsed(tenant);
      checkCount(store.noun, this.#rules.maxOwned, { current: store.names(tenant).length, used });
      return change();
    });
  }

  /** Publishes the version that `prepare` makes, unless it changes nothing. */
  async #activate(
    seen: Seen<V>,
    prepare: (seen: Seen<V>) => Promise<{ version: V; changes: Change[] }>,
  ): Promise<Publication<V>> {
    const { versions, active } = seen.history;
    const { version: content, changes } = await prepare(seen);
    if (changes.length === 0) return { version: active, changes };
    const tenant = ownerOf(seen.name);
    if (tenant) {
      checkVersionCount(this.#title(seen.name), versions.filter(({ move }) => !move).length);
      checkHeldSize(this.#store.noun, this.#store.heldBytes(tenant));
    }
    const version = { ...content, number: versions.length + 1, timeMs: Date.now() };
    const moved = await this.#append(seen, { $case: "published", value: version });
    return moved ? this.#activate(moved, prepare) : { version, changes };
  }

  /** Stores an event that publishes nothing. */
  async #record(seen: Seen<V>, step: Step<V>): Promise<Seen<V>> {
    const moved = await this.#append(seen, step);
    return moved ? this.#record(moved, step) : this.see(seen.name);
  }

  /**
   * Stores an event, or throws if a person has made a change since `seen`. If there has only been a move, this stores
   * nothing and returns things as they are now, for another try.
   */
  async #append({ name, history, revision }: Seen<V>, step: Step<V>): Promise<Seen<V> | undefined> {
    if (await this.#store.append(name, history.sequence, step)) return undefined;
    return this.#checkRevision(await this.see(name), revision);
  }

  #checkRevision(seen: Seen<V>, revision: string): Seen<V> {
    if (!revision || revision === seen.revision) return seen;
    const { saved } = seen.history;
    const whose = saved ? ` Its draft is from ${saved.author}.` : "";
    throw stale(
      `${this.#title(seen.name)} has changed in the meantime.${whose} Look at its changes, and then try again.`,
    );
  }

  #title(name: string): string {
    return titleOf(this.#store.noun, name);
  }

  #diffCommand(name: string): string {
    return `"turnpike ${this.#store.noun} diff ${shortName(name)}"`;
  }
}

/** What publishing a draft would store. Throws if there is no draft, or if it has problems. */
export function publishable<V>(noun: string, name: string, draft: Draft<V> | undefined): V {
  if (draft?.version) return draft.version;
  if (!draft) {
    const where = ownerOf(name) ? "" : ", saved or in the config";
    throw new TurnpikeError("not_found", "no_draft", `${titleOf(noun, name)} has no draft${where}.`);
  }
  const lines = draft.problems.map((problem) => `\n  ${problem}`).join("");
  throw new TurnpikeError("invalid", `bad_${noun}`, `The draft of ${noun} "${shortName(name)}" is not valid:${lines}`);
}

function stale(message: string): TurnpikeError {
  return new TurnpikeError("conflict", "stale_draft", message);
}
