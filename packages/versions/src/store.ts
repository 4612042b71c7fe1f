import { EventEmitter } from "node:events";
import { KeyedMutex } from "@turnpike/concurrency";
import type { Codec } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { SavedDraft } from "@turnpike/contracts/plan";
import type { Control, ControlSubscription, FollowedTopic } from "@turnpike/event-store";
import { BASE_FORMAT, type VersionedStore } from "@turnpike/nats";
import { evolve, type History, NO_HISTORY, type Step, type Version } from "./history.ts";

/** An event has to fit in one NATS message. */
const MAX_EVENT_BYTES = 900_000;
/** A replica of format 1 would offer a tenant's plan to all tenants. */
const OWNED_FORMAT = 2;
/** A replaced draft is kept for the turns and regression runs that began on it, until this many events have followed. */
const DRAFT_KEPT_FOR = 50;
/** How many events past that are searched for drafts to delete. One would do, if only drafts were ever stored. */
const PRUNED_AT_ONCE = 10;

export interface StoredEvent<V> {
  format: number;
  kind: Step<V> | undefined;
}

/** How one kind of versioned thing, such as plans, is stored. */
export interface Kind<V, Event extends StoredEvent<V>> {
  /** Such as "plan". It is also the CLI's command, and its plural names the topic in CONTROL. */
  readonly noun: string;
  readonly codec: Codec<Event>;
  nameOf(event: Event): string;
  eventOf(name: string, stored: StoredEvent<V>): Event;
  /** What memory keeps of the earlier versions when a new one is published. */
  lighten(earlier: readonly V[], active: V): readonly V[];
  /** Whether `lighten` has dropped something that is needed to run the version. */
  isLight(version: V): boolean;
  /** How many lightened versions are kept whole after they have been read again. */
  readonly maxReloaded: number;
}

/** The history of each thing of one kind, folded from CONTROL and kept up to date. */
export class VersionStore<V extends Version, Event extends StoredEvent<V> = StoredEvent<V>> {
  readonly noun: string;
  /** Lets each tenant add one name at a time on this replica, so that a burst cannot pass its limit. */
  readonly additions = new KeyedMutex();
  readonly #kind: Kind<V, Event>;
  readonly #topic: FollowedTopic<Event>;
  readonly #control: Control;
  /** By tenant, and then by full name. The operator's are under undefined. */
  readonly #histories = new Map<string | undefined, Map<string, History<V>>>();
  readonly #changes = new EventEmitter<{ change: [name: string] }>();
  /** Older versions that have been read again whole, the longest held first. */
  readonly #reloaded = new Map<V, V>();
  readonly #sizes = new WeakMap<V, number>();
  #following: ControlSubscription | undefined;

  constructor(control: Control, kind: Kind<V, Event>) {
    this.noun = kind.noun;
    this.#control = control;
    this.#kind = kind;
    this.#topic = {
      name: `${kind.noun}s`,
      codec: kind.codec,
      compact: withoutOldDrafts,
      lighten: (events) => withLightVersions(kind, events),
    };
  }

  /** Reads what is stored, and then follows the changes until `close`. */
  async follow(onError: (error: unknown) => void): Promise<void> {
    const { nameOf, lighten } = this.#kind;
    this.#histories.clear();
    const apply = (event: Event, sequence: number) => {
      const name = nameOf(event);
      const ofOwner = this.#histories.get(ownerOf(name)) ?? new Map<string, History<V>>();
      ofOwner.set(name, evolve(this.history(name), event.kind, sequence, lighten));
      this.#histories.set(ownerOf(name), ofOwner);
      this.#changes.emit("change", name);
    };
    this.#following = await this.#control.follow(this.#topic, apply, onError);
  }

  /** Calls the listener with a full name after each later change to what it names. */
  onChange(listener: (name: string) => void): void {
    this.#changes.on("change", listener);
  }

  /** The full names of a tenant's things that have an active version or a saved draft. Without a tenant, the operator's. */
  names(tenant?: string): string[] {
    const histories = [...(this.#histories.get(tenant) ?? [])];
    return histories.filter(([, { active, saved }]) => active || saved).map(([name]) => name);
  }

  /** Like `names`, but only those that have an active version. */
  published(tenant?: string): string[] {
    return this.names(tenant).filter((name) => this.history(name).active);
  }

  /** The full names of all that have an active version, whoever owns them. */
  allPublished(): string[] {
    return [...this.#histories.keys()].flatMap((owner) => this.published(owner));
  }

  /** How many names a tenant has ever used. */
  countUsed(tenant: string): number {
    return this.#histories.get(tenant)?.size ?? 0;
  }

  /** The size of what every replica holds in memory of a tenant's versions, without autopilot's. */
  heldBytes(tenant: string): number {
    let bytes = 0;
    for (const { versions } of this.#histories.get(tenant)?.values() ?? []) {
      for (const version of versions) {
        if (version.move) continue;
        const size = this.#sizes.get(version) ?? Buffer.byteLength(JSON.stringify(version));
        this.#sizes.set(version, size);
        bytes += size;
      }
    }
    return bytes;
  }

  history(name: string): History<V> {
    return this.#histories.get(ownerOf(name))?.get(name) ?? NO_HISTORY;
  }

  /** Version zero is the active one. An old version that memory does not hold whole is found only by `version`. */
  held(name: string, number: number): V | undefined {
    const { active, versions } = this.history(name);
    const held = number === 0 ? active : versions[number - 1];
    return held && this.#kind.isLight(held) ? this.#reloaded.get(held) : held;
  }

  /** A whole version that this replica has seen. */
  async version(name: string, number: number): Promise<V | undefined> {
    const { versions, versionSequences } = this.history(name);
    const light = versions[number - 1];
    if (!light) return undefined;
    const held = this.held(name, number);
    if (held) return held;
    const { kind } = (await this.#control.at(this.#topic, versionSequences[number - 1] ?? 0)) ?? {};
    if (kind?.$case !== "published") return undefined;
    this.#reloaded.set(light, kind.value);
    for (const oldest of [...this.#reloaded.keys()].slice(0, -this.#kind.maxReloaded)) this.#reloaded.delete(oldest);
    return kind.value;
  }

  /** Searches the drafts that are still kept, the newest first. */
  async earlierDraft(name: string, isWanted: (draft: SavedDraft) => boolean): Promise<SavedDraft | undefined> {
    const events = await this.#control.newest(this.#topic, DRAFT_KEPT_FOR, name);
    return events.flatMap(({ kind }) => (kind?.$case === "draftSaved" ? [kind.value] : [])).find(isWanted);
  }

  /** Deletes the drafts that are no longer kept. Call it only after saving one, so that none of them is the saved one. */
  async pruneDrafts(name: string): Promise<void> {
    const events = await this.#control.newestUpTo(this.#topic, Infinity, DRAFT_KEPT_FOR + PRUNED_AT_ONCE, name);
    const old = events.slice(DRAFT_KEPT_FOR).filter(({ event }) => event.kind?.$case === "draftSaved");
    // Another replica may have been first.
    await Promise.allSettled(old.map(({ sequence }) => this.#control.remove(sequence)));
  }

  /** One history, for `compareAndSet`. */
  entry(name: string): VersionedStore<History<V>, Step<V>> {
    return {
      read: async () => ({ value: this.history(name), revision: this.history(name).sequence }),
      write: (step, previous) => this.append(name, previous, step),
    };
  }

  /**
   * Returns the event's sequence, or undefined if the newest event of that name is no longer the one at `previous`.
   * Either way, this replica is then up to date.
   */
  async append(name: string, previous: number, step: Step<V>): Promise<number | undefined> {
    const { noun, codec, eventOf } = this.#kind;
    const event = eventOf(name, { format: ownerOf(name) ? OWNED_FORMAT : BASE_FORMAT, kind: step });
    if (codec.encode(event).finish().length > MAX_EVENT_BYTES) {
      const message = `${titleOf(noun, name)} is larger than 900 KB with all that a version holds.`;
      throw new TurnpikeError("too_large", `${noun}_too_large`, message);
    }
    const sequence = await this.#control.append(this.#topic, name, event, previous);
    await this.catchUp();
    if (sequence !== undefined || this.history(name).sequence !== previous) return sequence;
    const message = `${titleOf(noun, name)} was last changed by a newer release. Upgrade this replica.`;
    throw new TurnpikeError("unavailable", "newer_format", message);
  }

  async catchUp(): Promise<void> {
    await this.#following?.catchUp();
  }

  async close(): Promise<void> {
    await this.#following?.stop();
  }
}

/** The start of a sentence, such as `Plan "auto"`. */
export function titleOf(noun: string, name: string): string {
  return `${noun.charAt(0).toUpperCase()}${noun.slice(1)} "${shortName(name)}"`;
}

/** The events with each version as memory holds it, so that a replica which starts reads no more than that. */
function withLightVersions<V extends Version, Event extends StoredEvent<V>>(
  { lighten }: Kind<V, Event>,
  events: readonly Event[],
): Event[] {
  const { versions } = events.reduce<History<V>>((history, { kind }) => evolve(history, kind, 0, lighten), NO_HISTORY);
  let published = 0;
  return events.map((event) => {
    if (event.kind?.$case !== "published") return event;
    const value = versions[published++];
    return value === event.kind.value ? event : { ...event, kind: { $case: "published", value } };
  });
}

/** Saving or discarding a draft replaces whatever was done with earlier drafts. */
function withoutOldDrafts<Event extends StoredEvent<unknown>>(events: readonly Event[]): Event[] {
  const isOfDraft = ({ kind }: Event) => kind?.$case === "draftSaved" || kind?.$case === "draftDiscarded";
  const newest = events.findLast(isOfDraft);
  return events.filter((event) => event === newest || !isOfDraft(event));
}
