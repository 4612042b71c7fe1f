import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ListenerContext, Receive } from "@turnpike/chat-adapters";
import { Backoff } from "@turnpike/concurrency";
import { AccountOwner } from "@turnpike/contracts/channel";
import { describeError } from "@turnpike/contracts/error";
import type { Bus } from "@turnpike/event-store";
import { isConflict } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Account } from "./account.ts";

const KEPT_MS = 86_400_000;
/** Discord resets a bot's token after 1,000 new sessions in a day, so the longest delays stay above 87 s. */
const RECONNECT_BACKOFF = { initialDelayMs: 250, maxDelayMs: 180_000 };
/** How far the clocks of two replicas may differ. */
const SKEW_MS = 5000;

type Bucket = Awaited<ReturnType<Bus["keyValue"]>>;

export const openOwners = (bus: Bus): Promise<Bucket> => bus.keyValue("CHAT_OWNERS", KEPT_MS);

/** Competes with the other replicas for an account's lease, and listens to the account while this replica holds it. */
export class Owner {
  readonly #context: ServiceContext;
  readonly #bucket: Bucket;
  readonly #account: Account;
  readonly #receive: Receive;
  readonly #key: string;
  readonly #holder = randomInt(1, 2 ** 32);
  readonly #stopping = new AbortController();
  readonly #contending: Promise<void>;
  #listener: { readonly end: AbortController; readonly done: Promise<void> } | undefined;
  #heard = { deafness: "", cursor: "" };
  /** The revision of the lease's newest heartbeat, and when this replica first saw it. */
  #seen = { revision: 0, atMs: 0 };

  constructor(context: ServiceContext, bucket: Bucket, account: Account, receive: Receive) {
    this.#context = context;
    this.#bucket = bucket;
    this.#account = account;
    this.#receive = receive;
    this.#key = `${account.channel}.${account.id}`;
    this.#contending = this.#contend();
  }

  /** Why the account is disconnected, whichever replica owns it. It is empty while the account is connected. */
  async deafness(): Promise<string> {
    const { holder, deafness, timeMs } = (await this.#read()).owner;
    const isAlive = holder !== 0 && Date.now() < timeMs + this.#context.bus.nats.leaseMs + SKEW_MS;
    return isAlive ? deafness : "No replica is listening.";
  }

  /** Releases the lease and saves the newest cursor, so that another replica can take the account over at once. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#contending;
    this.#listener?.end.abort();
    if (this.#listener) await Promise.allSettled([this.#write(0, this.#seen.revision), this.#listener.done]);
  }

  async #contend(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      await this.#beat().catch((err: unknown) => {
        if (!isConflict(err)) this.#context.logger.warn({ err, account: this.#key }, "a lease could not be renewed");
      });
      await pause(this.#context.bus.nats.leaseMs / 3, signal);
    }
  }

  async #beat(): Promise<void> {
    const { owner, revision } = await this.#read();
    if (revision > this.#seen.revision || revision === 0) this.#seen = { revision, atMs: performance.now() };
    if (owner.holder !== this.#holder) {
      this.#listener?.end.abort();
      this.#listener = undefined;
      const isSilent = performance.now() - this.#seen.atMs > this.#context.bus.nats.leaseMs;
      if (owner.holder !== 0 && !isSilent) return;
      this.#heard = { deafness: "Connecting.", cursor: owner.cursor };
    }
    this.#seen.revision = await this.#write(this.#holder, revision);
    if (this.#listener) return;
    const end = new AbortController();
    this.#listener = { end, done: this.#listen(this.#heard, end.signal) };
    this.#context.logger.info({ account: this.#key }, "listening to a chat account");
  }

  async #listen(heard: { deafness: string; cursor: string }, signal: AbortSignal): Promise<void> {
    const { adapter } = this.#account;
    const backoff = new Backoff(RECONNECT_BACKOFF);
    const report = (deafness = "") => {
      if (deafness && deafness !== heard.deafness && !signal.aborted) {
        this.#context.logger.warn({ account: this.#key, deafness }, "a chat account hears nothing");
      }
      heard.deafness = deafness;
      if (!deafness) backoff.reset();
    };
    const remember = (cursor: string) => {
      heard.cursor = cursor;
    };
    while (!signal.aborted) {
      const line: ListenerContext = { receive: this.#receive, cursor: heard.cursor, remember, report };
      await adapter.listen(line, signal).catch((error: unknown) => {
        report(describeError(error));
        const sendError = adapter.explain(error);
        return sendError.kind === "rate_limited" ? pause(sendError.waitMs, signal) : backoff.wait(signal);
      });
    }
  }

  async #read(): Promise<{ owner: AccountOwner; revision: number }> {
    const entry = await this.#bucket.get(this.#key);
    return { owner: AccountOwner.decode(entry?.value ?? new Uint8Array()), revision: entry?.revision ?? 0 };
  }

  #write(holder: number, previousSeq: number): Promise<number> {
    const owner = AccountOwner.encode({ ...this.#heard, holder, timeMs: Date.now() });
    return this.#bucket.put(this.#key, owner.finish(), { previousSeq });
  }
}

/** Sleeps for `ms`. If the signal aborts, it returns early without throwing. */
async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await Promise.allSettled([sleep(ms, undefined, { signal })]);
}
