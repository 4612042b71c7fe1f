import { z } from "zod";

/** A value in an OpenClaw config, with its path. It tracks what has been read, so no key is dropped unnoticed. */
export class Setting {
  readonly value: unknown;
  readonly #keys: readonly (string | number)[];
  readonly #children = new Map<string, Setting>();
  #settled = false;

  constructor(value: unknown, keys: readonly (string | number)[] = []) {
    this.value = value ?? undefined;
    this.#keys = keys;
  }

  get key(): string {
    return String(this.#keys.at(-1));
  }

  get path(): string {
    return z.core.toDotPath(this.#keys);
  }

  at(key: string): Setting {
    const child =
      this.#children.get(key) ??
      new Setting(Object.getOwnPropertyDescriptor(this.#holder, key)?.value, [
        ...this.#keys,
        Array.isArray(this.value) && /^\d+$/.test(key) ? Number(key) : key,
      ]);
    this.#children.set(key, child);
    return child;
  }

  children(): Setting[] {
    return Object.keys(this.#holder).map((key) => this.at(key));
  }

  /** Returns the value, and marks this setting and everything inside it as handled. */
  take(): unknown {
    this.#settled = true;
    return this.value;
  }

  /** Returns the outermost settings of which no part has been taken. */
  leftOver(): Setting[] {
    if (this.#settled || this.value === undefined) return [];
    if (typeof this.value !== "object") return [this];
    const isOpened = this.#keys.length === 0 || this.#children.size > 0;
    if (isOpened) return this.children().flatMap((child) => child.leftOver());
    return Object.keys(this.#holder).length > 0 ? [this] : [];
  }

  get #holder(): object {
    return (typeof this.value === "object" && this.value) || {};
  }
}
