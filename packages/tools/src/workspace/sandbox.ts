import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { NOBODY } from "./folder.ts";
import { MOUNT } from "./workspace.ts";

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

/** Starts a shell command that sees only the workspace. Killing the child ends every process that it started. */
export function spawnInSandbox(workspace: string, command: string): ChildProcessByStdio<null, Readable, Readable> {
  const confined = (source: string) => [
    ...[...WALLS, "--bind", source, MOUNT, "--chdir", MOUNT, "--remount-ro", "/", "--"],
    ...[...LIMITS, ...SHELL, command],
  ];
  // The first process in the sandbox keeps this environment, where a command can read it.
  const env = { PATH: process.env.PATH ?? PATH };
  const args = NOBODY ? [...asNobody(workspace), "bwrap", ...confined(STAGE)] : confined(workspace);
  return spawn("bwrap", args, { env, stdio: ["ignore", "pipe", "pipe"] });
}

const STAGE = "/tmp/workspace";

/**
 * Even without capabilities, root would own the devices in the sandbox. So it gives way to nobody, after mounting the
 * workspace where nobody can reach it.
 */
function asNobody(workspace: string): string[] {
  return [
    ...["--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--bind", workspace, STAGE, "--chdir", "/"],
    ...["--", "setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--pdeathsig=KILL", "--"],
  ];
}
