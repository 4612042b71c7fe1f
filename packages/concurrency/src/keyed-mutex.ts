/**
 * Runs the work of each key one piece at a time, in the order of the calls. A failure does not hold up the next.
 *
 * ```ts
 * const chats = new KeyedMutex();
 * await chats.run(chatId, () => deliver(message));
 * ```
 */
export class KeyedMutex {
  readonly #last = new Map<string, Promise<unknown>>();

  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const ended = Promise.allSettled([result]).then(() => {
      if (this.#last.get(key) === ended) this.#last.delete(key);
    });
    this.#last.set(key, ended);
    return result;
  }

  isBusy(key: string): boolean {
    return this.#last.has(key);
  }

  /** Resolves when all the work that has been submitted so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}
