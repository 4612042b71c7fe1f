import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MAIN = join(import.meta.dirname, "../../packages/cli/src/main.ts");

export type Env = Record<string, string | undefined>;

export interface Finished {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly pid: number;
  readonly finished: Promise<Finished>;
  /** The first match in stdout or stderr, once it is there. Rejects if the process ends first. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  signal(signal: NodeJS.Signals): void;
  kill(): Promise<Finished>;
}

/** Runs the CLI with only the given environment, so that no test can reach a developer's provider or server. */
export function turnpike(args: readonly string[], env: Env, { input = "", cwd = tmpdir() } = {}): Running {
  const { PATH, HOME, TMPDIR, XDG_CACHE_HOME, TURNPIKE_NATS_SERVER } = process.env;
  const NODE_COMPILE_CACHE = join(import.meta.dirname, "../../node_modules/.cache/test-compile");
  const child = spawn(process.execPath, ["--disable-warning=ExperimentalWarning", MAIN, ...args], {
    cwd,
    env: { PATH, HOME, TMPDIR, XDG_CACHE_HOME, TURNPIKE_NATS_SERVER, NODE_COMPILE_CACHE, ...env },
  });
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  let more = Promise.withResolvers<void>();
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
      more.resolve();
      more = Promise.withResolvers();
    });
  }
  const finished = once(child, "close").then(([code]): Finished => ({ code, ...output }));
  return {
    pid: child.pid ?? 0,
    finished,
    async printed(pattern) {
      for (let ended = false; ; ) {
        const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
        if (match) return match;
        if (ended) throw new Error(`turnpike ${args.join(" ")} ended without ${pattern}:\n${output.stderr}`);
        ended = (await Promise.race([more.promise, finished])) !== undefined;
      }
    },
    signal: (signal) => void child.kill(signal),
    kill() {
      child.kill("SIGKILL");
      return finished;
    },
  };
}
