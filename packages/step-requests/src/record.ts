import { crc32 } from "node:zlib";
import { encode } from "@turnpike/contracts/codec";
import { AgentPrompt, type RequestRecord, type SentRequest } from "@turnpike/contracts/request_record";
import type { SessionState } from "@turnpike/contracts/state";
import type { SentBody } from "@turnpike/providers";
import { recordTarget } from "@turnpike/providers/recorded-target";
import type { ServiceContext } from "@turnpike/service-kit";
import { countRecalled, type PromptPolicy } from "@turnpike/session";
import { digestOf, storeContent } from "./contents.ts";
import type { HookedRequest } from "./hook-edits.ts";
import { withoutSecrets } from "./prompt-secrets.ts";

/** A value that steps refer to by its digest. */
interface Content {
  readonly digest: string;
  /** The value, until it is known to be stored. */
  unstored: Uint8Array | undefined;
  storing?: Promise<void> | undefined;
}

export interface Recording {
  onSent(sent: SentBody): void;
  /**
   * The step's record, or undefined if nothing was sent. It is a promise only if hooks are involved, or if this is
   * the process's first step with its prompt or its model.
   */
  end(hooked: HookedRequest | undefined): RequestRecord | undefined | Promise<RequestRecord>;
}

/** Notes what each step's request depends on that the session's events do not hold. One process has one. */
export class RequestRecorder {
  readonly #context: Pick<ServiceContext, "bus" | "config" | "logger">;
  /** By a policy's agent, which is the same object for as long as its prompt and its tools are. */
  readonly #prompts = new WeakMap<object, Content>();
  readonly #promptsWithReadResult = new WeakMap<object, Content>();
  readonly #targets = new WeakMap<object, Content>();

  constructor(context: Pick<ServiceContext, "bus" | "config" | "logger">) {
    this.#context = context;
  }

  /** Call this with the state and the policy that the step's request is built from. */
  begin(state: SessionState, policy: PromptPolicy): Recording {
    const prompt = this.#promptOf(policy, Boolean(state.turn?.callerTools.length));
    const sent: SentRequest[] = [];
    let waiting = prompt.unstored && [this.#store(prompt)];
    return {
      onSent: ({ target, body, mustLimit, latestFilesOnly }) => {
        const content = this.#targetOf(target);
        if (content.unstored) waiting = [...(waiting ?? []), this.#store(content)];
        sent.push({ target: content.digest, ...checksumOf(body), mustLimit, latestFilesOnly });
      },
      end: (hooked) => {
        if (sent.length === 0) return undefined;
        const keepsEdits = state.hookEdits.length > 0;
        const record = { prompt: prompt.digest, sent, memories: countRecalled(state, policy), edits: [], keepsEdits };
        if (!hooked && !keepsEdits) return waiting ? Promise.all(waiting).then(() => record) : record;
        return Promise.all([import("./hook-edits.ts"), ...(waiting ?? [])]).then(async ([{ changesTo }]) => ({
          ...record,
          edits: await changesTo(state.hookEdits, hooked),
          inputTokens: hooked?.rewritten.inputTokens,
        }));
      },
    };
  }

  /** Stores a policy's prompt and tools, and returns their digest. */
  async storePrompt(policy: PromptPolicy): Promise<string> {
    const prompt = this.#promptOf(policy, true);
    await this.#store(prompt);
    return prompt.digest;
  }

  /** The definition of `readResult` is built on first use, so it is left out for a turn that would not get it. */
  #promptOf(policy: PromptPolicy, withReadResult: boolean): Content {
    const cache = withReadResult ? this.#promptsWithReadResult : this.#prompts;
    const known = cache.get(policy.agent);
    if (known) return known;
    const { prompt: text, timestamps = false } = policy.agent;
    const tools = policy.tools.map(({ definition }) => definition);
    const readResult = withReadResult ? policy.readResult?.definition : undefined;
    const stored = withoutSecrets({ text, timestamps, tools, readResult }, this.#context.config().tools.mask);
    const content = contentOf(encode(AgentPrompt, stored));
    cache.set(policy.agent, content);
    return content;
  }

  #targetOf(target: SentBody["target"]): Content {
    const content =
      this.#targets.get(target) ?? contentOf(Buffer.from(recordTarget(target, this.#context.config().tools.mask)));
    this.#targets.set(target, content);
    return content;
  }

  /** It never rejects, because an answer is worth keeping without its request. The next step tries again. */
  async #store(content: Content): Promise<void> {
    const { bus, logger } = this.#context;
    if (!content.unstored) return;
    content.storing ??= storeContent(bus.control, content.unstored)
      .then(() => {
        content.unstored = undefined;
      })
      .catch((err: unknown) => logger.warn({ err }, "a prompt or a model's settings could not be recorded"))
      .finally(() => {
        content.storing = undefined;
      });
    await content.storing;
  }
}

const contentOf = (bytes: Uint8Array): Content => ({ digest: digestOf(bytes), unstored: bytes });

/** It guards against accidents, not forgery: whoever can write to the log can write any checksum. */
export function checksumOf(body: string | Buffer): Pick<SentRequest, "bytes" | "crc32"> {
  return { bytes: Buffer.byteLength(body), crc32: crc32(body) };
}
