import { dirname, join } from "node:path";
import type { AcpAgent } from "@turnpike/config";
import { MOUNT, NOBODY } from "@turnpike/tools/workspace";

/** Where a sandbox without a network has the gateway, on its own loopback. */
export const GATEWAY_PORT = 7400;
const GATEWAY_SOCKET = "/run/gateway";

const NODE = dirname(process.execPath);
/** This Node and what npm has installed beside it, the system's programs, and what they need to resolve a name. */
const PROGRAMS = [process.execPath, NODE, join(NODE, "../lib"), "/usr", "/bin", "/lib", "/lib64"];
const SETTINGS = ["alternatives", "passwd", "group", "hosts", "resolv.conf", "nsswitch.conf", "ssl/certs"];

export const SANDBOX_PATH = `${NODE}:/usr/local/bin:/usr/bin:/bin`;

/** Runs inside: serves the gateway's socket on a port, since no agent takes a socket, and then starts the agent. */
const FORWARDER = `
const net = require("node:net");
const [command, ...args] = process.argv.slice(1);
net.createServer({ noDelay: true }, (client) => {
  require("node:stream").pipeline(client, net.connect("${GATEWAY_SOCKET}"), client, () => client.destroy());
}).listen(${GATEWAY_PORT}, "127.0.0.1", () => {
  require("node:child_process").spawn(command, args, { stdio: "inherit" })
    .on("error", (error) => { console.error(error.message); process.exit(127); })
    .on("exit", (code) => process.exit(code ?? 1));
});`;

/**
 * The arguments with which bubblewrap confines a command to its workspace and the paths that it is given. With a
 * socket, the gateway is all that it can connect to. When it ends, so does every process that it started.
 */
export function confined(
  { readOnly, writable }: AcpAgent["sandbox"],
  workspace: string,
  socket: string | undefined,
  command: readonly string[],
): string[] {
  const binds = (option: string, paths: readonly string[]) =>
    paths.flatMap((path) => [...foldersAbove(path), option, path, path]);
  const system = [...PROGRAMS.filter((path) => path !== "/"), ...SETTINGS.map((name) => `/etc/${name}`)];
  return [
    ...["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent", "--new-session"],
    ...(NOBODY ? [] : ["--unshare-user"]),
    ...["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/tmp"],
    ...[...binds("--ro-bind-try", system), ...binds("--ro-bind", readOnly), ...binds("--bind", writable)],
    ...(socket ? ["--unshare-net", ...foldersAbove(GATEWAY_SOCKET), "--ro-bind", socket, GATEWAY_SOCKET] : []),
    ...["--bind", workspace, MOUNT, "--chdir", MOUNT, "--remount-ro", "/", "--"],
    // Root mounts what only root can reach, and then gives way for good.
    ...(NOBODY ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--inh-caps=-all", "--"] : []),
    ...(socket ? [process.execPath, "--eval", FORWARDER, "--"] : []),
    ...command,
  ];
}

/** The folders that bubblewrap would make by itself are closed to any user but their owner. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === "/" ? [] : [...foldersAbove(parent), "--perms", "0755", "--dir", parent];
}
