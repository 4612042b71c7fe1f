import { hash } from "node:crypto";

/**
 * The tool call ids of one request, in order. One that the provider would refuse, for its form or as a repeat, gets a
 * stand-in that is the same on every request, so the prompt cache holds.
 */
export class CallIds {
  readonly #accepted: RegExp;
  readonly #latest = new Map<string, { sent: string; uses: number }>();

  constructor(accepted: RegExp) {
    this.#accepted = accepted;
  }

  ofCall(id: string): string {
    const uses = this.#latest.get(id)?.uses ?? 0;
    const isFine = uses === 0 && this.#accepted.test(id);
    // Nine letters and digits suit every provider.
    const sent = isFine ? id : hash("sha256", `${uses} ${id}`, "base64").replace(/\W/g, "").slice(0, 9);
    this.#latest.set(id, { sent, uses: uses + 1 });
    return sent;
  }

  ofResult(id: string): string {
    return this.#latest.get(id)?.sent ?? id;
  }
}
