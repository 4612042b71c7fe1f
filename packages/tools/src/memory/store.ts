import type { ToolErasure } from "@turnpike/contracts/erasure";
import { type Memory, MemoryEvent } from "@turnpike/contracts/memory";
import { addressKey, type Bus, checkFormat, ensureStream, FORMAT, isConflict, shred } from "@turnpike/log";

const STREAM = "MEMORY";

/** By id, oldest first. */
export type Memories = ReadonlyMap<string, Memory>;

const withStream = new WeakSet<Bus>();

async function ensureMemory(bus: Bus): Promise<void> {
  if (!withStream.has(bus)) await ensureStream(bus.nats, { name: STREAM, subjects: ["tp.memory.*.*"] });
  withStream.add(bus);
}

/** Overwrites the memories that were saved in a session, forgotten or not, and returns how many. */
export async function eraseMemories(bus: Bus, session: ToolErasure): Promise<number> {
  await ensureMemory(bus);
  const own = `tp.memory.${addressKey(session)}`;
  return shred(bus.nats, STREAM, session.sharesMemories ? `tp.memory.${session.tenant}.*` : own, {
    only({ data }) {
      const { kind } = MemoryEvent.decode(data);
      return kind?.$case === "saved" && kind.value.sessionId === session.sessionId;
    },
  });
}

/** What one audience has told one agent: the fold of the events on its own subject. */
export class MemoryStore {
  readonly #bus: Bus;
  readonly #subject: string;

  constructor(bus: Bus, tenant: string, audience: string) {
    this.#bus = bus;
    this.#subject = `tp.memory.${addressKey({ tenant, sessionId: audience })}`;
  }

  async read(): Promise<Memories> {
    return (await this.#load()).memories;
  }

  /** Appends the event that `decide` gives, if any. It decides again when another session wrote first. */
  async change(decide: (memories: Memories) => MemoryEvent["kind"]): Promise<void> {
    for (;;) {
      const { memories, head } = await this.#load();
      const kind = decide(memories);
      if (!kind) return;
      const event = MemoryEvent.encode({ format: FORMAT, kind }).finish();
      try {
        await this.#bus.nats.client.publish(this.#subject, event, { expect: { lastSubjectSequence: head } });
        return;
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }

  /** Nothing is cached, so purging the subject erases an audience's memory on every replica. */
  async #load(): Promise<{ memories: Memories; head: number }> {
    const { nats } = this.#bus;
    await ensureMemory(this.#bus);
    const memories = new Map<string, Memory>();
    for (let head = 0; ; ) {
      const query = { seq: head + 1, next_by_subj: this.#subject };
      const message = await nats.manager.streams.getMessage(STREAM, query);
      if (!message) return { memories, head };
      const { format, kind } = MemoryEvent.decode(message.data);
      checkFormat(format, "A memory");
      if (kind?.$case === "saved") memories.set(kind.value.id, kind.value);
      if (kind?.$case === "forgotten") memories.delete(kind.value);
      head = message.seq;
    }
  }
}
