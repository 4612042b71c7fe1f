import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { NOBODY } from "./folder.ts";
import { MOUNT } from "./workspace.ts";

/** Where root first mounts the workspace. It does so in a separate mount namespace, so the host is unaffected. */
const STAGE = "/mnt";
const GIB = 2 ** 30;
const PATH = "/usr/local/bin:/usr/bin:/bin";

/** Bubblewrap's isolation flags: new namespaces, the system's programs read-only, and nothing else from the host. */
const WALLS = [
  "--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session --hostname sandbox",
  `--clearenv --setenv PATH ${PATH} --setenv HOME ${MOUNT} --setenv LANG C.UTF-8`,
  ...["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"].map((path) => `--ro-bind-try ${path} ${path}`),
  `--proc /proc --remount-ro /proc --dev /dev --size ${GIB / 4} --tmpfs /dev/shm --remount-ro /dev`,
  `--size ${GIB / 4} --tmpfs /tmp`,
].flatMap((line) => line.split(" "));

const LIMITS = ["prlimit", "--nproc=512", `--data=${2 * GIB}`, `--fsize=${GIB}`, "--core=0", "--"];

/**
 * Redirects the command's stderr to stdout to keep their order. Anything left on stderr comes from the sandbox itself.
 */
const SHELL = ["/bin/sh", "-c", 'exec /bin/sh -c "$0" 2>&1'];

export const SANDBOX_NEEDS =
  "It needs Linux, bubblewrap 0.8 or later, and the right to make user namespaces. Root also needs the right to mount. " +
  "In a container, use the chart's sandbox.enabled or infra/compose.sandbox.yml.";

export interface Sandboxed {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  /** Ends every process that the command has started. */
  kill(): void;
}

/**
 * Starts a shell command that sees only the workspace. It is killed after `limitMs`, even if this process is paused.
 */
export function startInSandbox(workspace: string, command: string, limitMs: number): Sandboxed {
  const confined = (source: string) => [
    ...["bwrap", ...WALLS, "--bind", source, MOUNT, "--chdir", MOUNT, "--remount-ro", "/", "--"],
    ...["timeout", "--signal=KILL", `${limitMs / 1000}`, ...LIMITS, ...SHELL, command],
  ];
  const [program = "", ...args] = NOBODY ? [...asNobody(workspace), ...confined(STAGE)] : confined(workspace);
  // Pass only PATH: the sandbox's first process keeps this environment, and a command can read it from there.
  const env = { PATH: process.env.PATH ?? PATH };
  const child = spawn(program, args, { env, cwd: "/", stdio: ["ignore", "pipe", "pipe"], detached: true });
  return {
    child,
    kill() {
      // Kill the whole process group, because a sandbox that is still being set up would outlive its parent.
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    },
  };
}

/**
 * The command prefix that drops from root to the user `nobody`, because even without capabilities root would own the
 * devices in the sandbox. It first mounts the workspace at a path that this user can access. Each program execs the
 * next, so bubblewrap is still our direct child.
 */
function asNobody(workspace: string): string[] {
  return [
    ...["unshare", "--mount", "--", "/bin/sh", "-c", `mount -n --bind "$0" ${STAGE} && exec "$@"`, workspace],
    ...["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--"],
  ];
}
