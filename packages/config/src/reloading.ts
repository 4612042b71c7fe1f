import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";

const POLL_MS = 1000;

/**
 * A value that is reloaded whenever its files change. If a reload fails, the last good value stays.
 *
 * It polls the files' contents, because file change events are missed when an editor replaces a file or when Kubernetes
 * swaps a symlink above it.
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

  /** Loads the value and starts polling. Rejects if this first load fails. */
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
 * Reads the files for comparison. An unreadable file counts as a change, so that the reload reports the error. The
 * reads are synchronous because the files are small, and the thread pool would wake an idle process four times for
 * each.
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
