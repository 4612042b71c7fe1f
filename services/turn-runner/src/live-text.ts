import type { Bus } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { faultPoint } from "@turnpike/service-kit";

/** This interval is too short for a reader to notice, and needs far fewer messages than one per token. */
const FLUSH_EVERY_MS = 30;

/** Sends a model call's text to the watchers: the first piece at once, and the rest in batches. */
export class LiveText {
  readonly #bus: Bus;
  readonly #address: Address;
  readonly #epoch: number;
  #sent = 0;
  #unsent = "";
  #cancelFlush: (() => void) | undefined;

  constructor(bus: Bus, address: Address, epoch: number) {
    this.#bus = bus;
    this.#address = address;
    this.#epoch = epoch;
  }

  readonly write = (text: string): void => {
    this.#unsent += text;
    if (this.#cancelFlush) return;
    // Defer the first flush. If the call ends within this network read, its commit carries all the text instead.
    const immediate = setImmediate(() => this.#flush());
    this.#cancelFlush = () => clearImmediate(immediate);
  };

  /** Stops sending. Any unsent text reaches the watchers with the commit. */
  readonly end = (): void => this.#cancelFlush?.();

  #flush(): void {
    // Hold back the first half of a surrogate pair, which cannot be encoded as UTF-8 on its own.
    const text = /[\ud800-\udbff]$/.test(this.#unsent.slice(-1)) ? this.#unsent.slice(0, -1) : this.#unsent;
    this.#cancelFlush = undefined;
    if (text === "") return;
    if (this.#sent > 0) faultPoint("turn-runner.mid-text");
    this.#bus.live.sendDelta(this.#address, { epoch: this.#epoch, offset: this.#sent, text });
    this.#sent += text.length;
    this.#unsent = this.#unsent.slice(text.length);
    const timer = setTimeout(() => this.#flush(), FLUSH_EVERY_MS);
    this.#cancelFlush = () => clearTimeout(timer);
  }
}
