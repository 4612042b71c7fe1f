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

/** The variables are not known yet. This value passes for a secret and for an address. */
const anyEnvironment = new Proxy({}, { get: () => "https://unset.invalid" });

/** A config that grows piece by piece, and is valid after each. */
export class Conversion {
  config: Sections = {};
  readonly notCarried: string[] = [];

  /** Takes these sections in place of the present ones if the result is valid, or else says why not. */
  offer(source: Setting, sections: Sections): boolean {
    // Through JSON, so that settings without a value disappear.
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
