import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { NOBODY } from "./folder.ts";
import { MOUNT } from "./workspace.ts";

/** In a mount namespace of its own, so the host's is untouched. */
const STAGE = "/mnt";
const GIB = 2 ** 30;
const PATH = "/usr/local/bin:/usr/bin:/bin";

/** New namespaces, the system's programs read-only, and nothing else of the host. */
const WALLS = [
  "--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session --hostname sandbox",
  `--clearenv --setenv PATH ${PATH} --setenv HOME ${MOUNT} --setenv LANG C.UTF-8`,
  ...["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"].map((path) => `--ro-bind-try ${path} ${path}`),
  `--proc /proc --remount-ro /proc --dev /dev --size ${GIB / 4} --tmpfs /dev/shm --remount-ro /dev`,
  `--size ${GIB / 4} --tmpfs /tmp`,
].flatMap((line) => line.split(" "));

const LIMITS = ["prlimit", "--nproc=512", `--data=${2 * GIB}`, `--fsize=${GIB}`, "--core=0", "--"];

/** Joins the two streams, so that the output keeps its order. Whatever comes on stderr is then the sandbox's own. */
const SHELL = ["/bin/sh", "-c", 'exec /bin/sh -c "$0" 2>&1'];

export const SANDBOX_NEEDS =
  "It needs Linux, bubblewrap 0.8 or later, and the right to make user namespaces. Root also needs the right to mount. " +
  "In a container, use the chart's sandbox.enabled or infra/compose.sandbox.yml.";

export interface Sandboxed {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  /** Ends every process that the command has started. */
  kill(): void;
}

/** Starts a shell command that sees only the workspace. It ends by itself after `limitMs`, even if we are paused. */
export function startInSandbox(workspace: string, command: string, limitMs: number): Sandboxed {
  const confined = (source: string) => [
    ...["bwrap", ...WALLS, "--bind", source, MOUNT, "--chdir", MOUNT, "--remount-ro", "/", "--"],
    ...["timeout", "--signal=KILL", `${limitMs / 1000}`, ...LIMITS, ...SHELL, command],
  ];
  const [program = "", ...args] = NOBODY ? [...asNobody(workspace), ...confined(STAGE)] : confined(workspace);
  // The first process in the sandbox keeps this environment, where a command can read it.
  const env = { PATH: process.env.PATH ?? PATH };
  const child = spawn(program, args, { env, cwd: "/", stdio: ["ignore", "pipe", "pipe"], detached: true });
  return {
    child,
    kill() {
      // The whole group, because a sandbox that is still being set up would outlive its parent.
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    },
  };
}

/**
 * Even without capabilities, root would own the devices in the sandbox. So it gives way to nobody, after mounting the
 * workspace where nobody can reach it. Each program replaces the one before, so bubblewrap is still our own child.
 */
function asNobody(workspace: string): string[] {
  return [
    ...["unshare", "--mount", "--", "/bin/sh", "-c", `mount -n --bind "$0" ${STAGE} && exec "$@"`, workspace],
    ...["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--"],
  ];
}
