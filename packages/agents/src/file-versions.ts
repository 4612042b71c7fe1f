import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, asWritten, type Config, mask } from "@turnpike/config";
import { type AgentFile, AgentRef, AgentVersion } from "@turnpike/contracts/agent";
import { compareAndSet, type Rpc, type RpcMethod } from "@turnpike/nats";
import { digestOf } from "./digest.ts";
import type { AgentStore } from "./store.ts";

/** How long a replica has to say that it runs a version. If there is no such replica, NATS says so at once. */
const ANSWER_MS = 5000;
const DRAIN_MS = 1000;
/** Two tool-executors with different files answer in turn. So files that have gone back must stay so for this many reviews. */
const SETTLING_REVIEWS = 2;

type Content = Pick<AgentVersion, "settings" | "files" | "digest">;

/** What this replica runs an agent with. */
interface Running {
  readonly content: Content;
  readonly settingsDigest: string;
  readonly stopAnswering: () => Promise<void>;
  number: Promise<number>;
  reviewsToWait: number;
}

/**
 * Records each change to an agent of the config file as a version. Any number of replicas may do so at once.
 *
 * Content that an older version has is either an edit that was undone, or a replica that a rollout has not reached yet.
 * It is recorded again only once no replica runs the newest version.
 */
export class FileVersions {
  readonly #store: AgentStore;
  readonly #config: () => Config;
  readonly #rpc: Rpc;
  readonly #running = new Map<string, Running>();

  constructor(store: AgentStore, config: () => Config, rpc: Rpc) {
    this.#store = store;
    this.#config = config;
    this.#rpc = rpc;
  }

  /** The number of the version that has these settings and files. It publishes one if this is a change. */
  numberOf(id: string, agent: Agent, files: readonly AgentFile[] = []): Promise<number> {
    const stored = contentOf(agent, files, this.#config().tools.mask);
    const settingsDigest = digestOf(stored.settings);
    const content = { ...stored, digest: digestOf([settingsDigest, files.map(({ text: _, ...file }) => file)]) };
    const before = this.#running.get(id);
    if (before?.content.digest === content.digest) return before.number;

    const stopAnswering = this.#rpc.serve(isRunning(id, content.digest), (ref) => ref);
    const reviewsToWait = before?.settingsDigest === settingsDigest ? SETTLING_REVIEWS : 0;
    // One change at a time, so that the versions are in the order of the edits.
    const number = Promise.allSettled([before?.number, this.#forget(id)]).then(() =>
      this.#record(id, content, reviewsToWait === 0),
    );
    const running = { content, settingsDigest, stopAnswering, number, reviewsToWait };
    this.#running.set(id, running);
    number.catch(() => (this.#running.get(id) === running ? this.#forget(id) : undefined));
    return number;
  }

  /** Looks again at each agent that this replica runs on an older version. Returns those whose number has changed. */
  async review(): Promise<string[]> {
    const changed = await Promise.all(
      [...this.#running].map(async ([id, running]) => {
        if (!this.#config().agents[id]) return this.#forget(id).then(() => []);
        const before = await running.number.catch(() => undefined);
        if (!before || before === this.#store.history(id).active?.number || running.reviewsToWait-- > 0) return [];
        // If this fails, the next review tries again.
        running.number = this.#record(id, running.content, true).catch(() => before);
        return (await running.number) === before ? [] : [id];
      }),
    );
    return changed.flat();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((id) => this.#forget(id)));
  }

  async #forget(id: string): Promise<void> {
    const running = this.#running.get(id);
    this.#running.delete(id);
    // This waits for NATS, which may be away. The subscription ends in any case.
    await Promise.race([running?.stopAnswering().catch(() => {}), sleep(DRAIN_MS, undefined, { ref: false })]);
  }

  async #record(id: string, content: Content, mayRestore: boolean): Promise<number> {
    const numberIn = (versions: readonly AgentVersion[]) =>
      versions.findLastIndex(({ digest }) => digest === content.digest) + 1;
    await this.#store.catchUp();
    const { previous, written } = await compareAndSet(this.#store.entry(id), async ({ versions, active }) => {
      const restores = numberIn(versions);
      if (restores > 0 && active) {
        if (restores === active.number || !mayRestore) return undefined;
        if (await this.#rpc.tryOnce(isRunning(id, active.digest), AgentRef.create(), ANSWER_MS)) return undefined;
      }
      const details = { number: versions.length + 1, source: "file", restores, timeMs: Date.now() };
      return { $case: "published", value: { ...AgentVersion.create(details), ...content } } as const;
    });
    return written ? previous.versions.length + 1 : numberIn(previous.versions);
  }
}

/** Only the replicas that run this content of an agent serve it. That one answers is all that counts. */
function isRunning(id: string, digest: string): RpcMethod<AgentRef, AgentRef> {
  return { service: "turn-runner", name: `runs-${id}-${digest}`, request: AgentRef, response: AgentRef };
}

/** Stands for the settings that decide what is in an agent's catalog. It is the same in every process with the same file. */
export function setupOf(agent: Agent): string {
  const { persona, skills, tools } = asWritten(agent);
  return digestOf([persona, skills, tools.allow]);
}

/** What a version stores of an agent. A check's key, headers, environment and query are left out. */
function contentOf(
  agent: Agent,
  files: readonly AgentFile[],
  secrets: readonly string[],
): Pick<AgentVersion, "settings" | "files"> {
  const { check, prompt, description, ...rest } = asWritten(agent);
  const { command, args, url, model, rubric, timeoutMs } = check ?? {};
  const address = url?.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");
  const texts = { prompt, description, check: check && { command, args, url: address, model, rubric, timeoutMs } };
  const hide = (_: string, value: unknown) => (typeof value === "string" ? mask(value, secrets) : value);
  return {
    // The other settings are names, which a variable may give. They stay as they are, so that the version can run.
    settings: { ...JSON.parse(JSON.stringify(rest)), ...JSON.parse(JSON.stringify(texts, hide)) },
    files: JSON.parse(JSON.stringify(files, (key, value) => (key === "name" ? value : hide(key, value)))),
  };
}
