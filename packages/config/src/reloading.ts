import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";

const POLL_MS = 1000;

/**
 * A value that is loaded again whenever its files change. If that fails, the last good value stays.
 *
 * It compares contents, because change events follow neither an editor that replaces a file nor Kubernetes, which
 * swaps a link above it.
 */
export class Reloading<Value> extends EventEmitter<{ change: [now: Value, before: Value]; fault: [error: unknown] }> {
  readonly #files: readonly string[];
  readonly #load: () => Value | Promise<Value>;
  #contents: string;
  #value: Value;

  private constructor(files: readonly string[], load: () => Value | Promise<Value>, contents: string, value: Value) {
    super();
    this.#files = files;
    this.#load = load;
    this.#contents = contents;
    this.#value = value;
    if (files.length > 0) this.#pollLater();
  }

  /** Rejects if the first load does. */
  static async open<Value>(files: readonly string[], load: () => Value | Promise<Value>): Promise<Reloading<Value>> {
    return new Reloading(files, load, contentsOf(files), await load());
  }

  readonly current = (): Value => this.#value;

  #pollLater(): void {
    setTimeout(() => this.#poll().finally(() => this.#pollLater()), POLL_MS).unref();
  }

  async #poll(): Promise<void> {
    const contents = contentsOf(this.#files);
    if (contents === this.#contents) return;
    this.#contents = contents;
    try {
      const before = this.#value;
      this.#value = await this.#load();
      this.emit("change", this.#value, before);
    } catch (error) {
      this.emit("fault", error);
    }
  }
}

/**
 * A file that cannot be read is a change too, and the load says what is wrong with it. The files are small, and reading
 * them through the thread pool would wake an idle process four times for each.
 */
function contentsOf(files: readonly string[]): string {
  const read = (file: string) => {
    try {
      return readFileSync(file, "latin1");
    } catch (error) {
      return String(error);
    }
  };
  return files.map(read).join("\0");
}
