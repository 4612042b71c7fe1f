import { stat } from "node:fs/promises";
import { type Agent, asWritten, type Config, mask } from "@turnpike/config";
import type { AgentFile, AgentVersion } from "@turnpike/contracts/agent";
import { compareAndSet } from "@turnpike/nats";
import { digestOf } from "./digest.ts";
import type { AgentStore } from "./store.ts";

/** An agent's files as tool-executor has read them, and when the newest was changed. */
interface Files {
  readonly files: readonly AgentFile[];
  readonly changedMs: number;
}

/** What a replica last found for an agent. */
interface Held {
  readonly digest: string;
  readonly settingsDigest: string;
  readonly number: Promise<number>;
}

/** Records each change to an agent of the config file as a version. Any number of replicas may do so at once. */
export class FileVersions {
  readonly #store: AgentStore;
  readonly #config: () => Config;
  readonly #configFile: string | undefined;
  readonly #held = new Map<string, Held>();

  constructor(store: AgentStore, config: () => Config, configFile: string | undefined) {
    this.#store = store;
    this.#config = config;
    this.#configFile = configFile;
  }

  /** The number of the version that has these settings and files. It publishes one if this is a change. */
  numberOf(id: string, agent: Agent, { files, changedMs }: Files = { files: [], changedMs: 0 }): Promise<number> {
    const content = contentOf(agent, files, this.#config().tools.mask);
    const settingsDigest = digestOf(content.settings);
    const digest = digestOf([settingsDigest, files.map(({ text: _, ...file }) => file)]);
    const before = this.#held.get(id);
    if (before?.digest === digest) return before.number;
    const sawEdit = before !== undefined && before.settingsDigest !== settingsDigest;
    // One change at a time, so that the versions are in the order of the edits.
    const number = Promise.allSettled([before?.number]).then(async () =>
      this.#record(id, { ...content, digest }, sawEdit ? Infinity : Math.max(changedMs, await this.#configChangedMs())),
    );
    const held = { digest, settingsDigest, number };
    this.#held.set(id, held);
    number.catch(() => this.#held.get(id) === held && this.#held.delete(id));
    return number;
  }

  async #record(id: string, content: Pick<AgentVersion, "settings" | "files" | "digest">, changedMs: number) {
    const timeMs = Date.now();
    await this.#store.catchUp();
    const { previous, written } = await compareAndSet(this.#store.entry(id), ({ versions }) => {
      if (!isChange(versions, content.digest, changedMs)) return undefined;
      const restores = versions.findLast(({ digest }) => digest === content.digest)?.number ?? 0;
      const value = {
        ...content,
        number: versions.length + 1,
        source: "file",
        restores,
        author: "",
        timeMs,
        ownPlans: [],
      };
      return { $case: "published", value } as const;
    });
    const { versions } = previous;
    return written ? versions.length + 1 : versions.findLastIndex(({ digest }) => digest === content.digest) + 1;
  }

  /** The time of the last change of any kind, because moving an older copy into place keeps the time of its content. */
  async #configChangedMs(): Promise<number> {
    const stats = this.#configFile ? await stat(this.#configFile).catch(() => undefined) : undefined;
    return stats?.ctimeMs ?? 0;
  }
}

/**
 * Whether a replica's content is a change to record. Content that an older version has is either an edit that was undone
 * or a replica that a rollout has not reached yet. Only in the first case are its files newer than the newest version.
 */
function isChange(
  versions: readonly Pick<AgentVersion, "digest" | "timeMs">[],
  digest: string,
  changedMs: number,
): boolean {
  const newest = versions.at(-1);
  if (!newest || !versions.some((version) => version.digest === digest)) return true;
  return newest.digest !== digest && changedMs > newest.timeMs;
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
