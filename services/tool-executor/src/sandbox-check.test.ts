import { parseConfig } from "@turnpike/config";
import { afterEach, expect, test, vi } from "vitest";
import { sandboxProblems } from "./sandbox-check.ts";

afterEach(() => vi.unstubAllEnvs());

const configOf = (allow, sandbox) =>
  parseConfig({
    tools: { workspaces: "/workspaces" },
    plans: { steady: { mode: "fixed", candidates: ["scripted/small"] } },
    agents: { main: { plan: "steady", tools: { allow } } },
    workers: { coder: { acp: { command: "coder", plan: "steady", sandbox } } },
  });

test("each sandbox that the config uses and that cannot run is named, with its cause", async () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(await sandboxProblems(configOf(["*"], { readOnly: ["/no/such/folder"] }))).toEqual([
    expect.stringMatching(/^The tool exec will fail.*ENOENT.*sandbox\.enabled/),
    expect.stringMatching(/^Worker "coder" will fail.*bwrap/),
  ]);
});

test("a config without sandboxes needs none", async () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(await sandboxProblems(configOf(["clock"], { enabled: false }))).toEqual([]);
});
