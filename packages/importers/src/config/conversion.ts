import { parseConfig } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import type { Setting } from "./setting.ts";

type Entries = Record<string, unknown>;

export interface Sections {
  providers?: Entries;
  plans?: Entries;
  mcpServers?: Entries;
  agents?: Entries;
  bindings?: unknown[];
  identities?: Entries;
  channels?: Record<string, { accounts: Entries }>;
}

/** A stand-in for the environment, which is not known yet. Its one value is valid both as a secret and as a URL. */
const anyEnvironment = new Proxy({}, { get: () => "https://unset.invalid" });

/** Builds a Turnpike config piece by piece, keeping it valid after each piece. */
export class Conversion {
  config: Sections = {};
  readonly notCarried: string[] = [];

  /** Replaces these sections if the config stays valid. Otherwise, records why `source` was left out. */
  offer(source: Setting, sections: Sections): boolean {
    // A round trip through JSON drops the settings whose value is undefined.
    const config: Sections = JSON.parse(JSON.stringify({ ...this.config, ...sections }));
    try {
      parseConfig(config, anyEnvironment, "the result");
    } catch (error) {
      this.refuse(source, describeError(error).replace(/\s+/g, " "));
      return false;
    }
    this.config = config;
    return true;
  }

  refuse(source: Setting, reason: string): void {
    source.take();
    this.notCarried.push(`${source.path}: ${reason}`);
  }
}
