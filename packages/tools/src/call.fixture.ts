import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agentDefaults, parseConfig } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { textOf } from "@turnpike/contracts/parts";
import { onTestFinished } from "vitest";
import type { Tool, ToolContext } from "./tool.ts";

export function canRunSandbox(): boolean {
  const bubblewrap = "bwrap --unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true";
  const asNobody = "unshare --mount setpriv --reuid=65534 --regid=65534 --clear-groups ";
  return spawnSync((process.getuid?.() === 0 ? asNobody : "") + bubblewrap, { shell: true }).status === 0;
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "turnpike-tools-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A session with a workspace of its own, for the tools that need no bus. */
export function newSession(overrides: Partial<ToolContext> = {}) {
  const root = scratchFolder();
  const context = {
    address: { tenant: "t", sessionId: "s" },
    job: {},
    agent: agentDefaults,
    config: parseConfig({ tools: { workspaces: root } }),
    signal: new AbortController().signal,
    onTimeout() {},
    ...overrides,
  } as ToolContext;
  /** The result's text, after "Error: " if it is one. */
  async function call(tool: Tool, input: object): Promise<string> {
    try {
      const { parts, isError } = await tool.prepare(input, context)();
      return (isError ? "Error: " : "") + textOf(parts);
    } catch (error) {
      return `Error: ${describeError(error)}`;
    }
  }
  return { root, workspace: join(root, "t/s"), call };
}
