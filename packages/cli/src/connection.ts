import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, type Connection, createClient, type Definition, type RenewingConnection } from "@turnpike/client";
import { TurnpikeError } from "@turnpike/contracts/error";
import { accessToken } from "./access-token.ts";
import { savedLogin, stateFolder } from "./saved-logins.ts";

interface Announcement extends Connection {
  readonly pid: number;
  readonly startedMs: number;
}

/** The folder in which each running `up` keeps a file with its address and key, readable only by its user. */
const folder = () => stateFolder("running");

/** Records the address and key of this `up` for the user's other commands. Returns a function that removes them. */
export function announce(connection: Connection): () => void {
  const file = join(folder(), `${new URL(connection.url).port}.json`);
  const announcement: Announcement = { ...connection, pid: process.pid, startedMs: Date.now() };
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify(announcement), { mode: 0o600 });
  renameSync(`${file}.new`, file);
  return () => rmSync(file, { force: true });
}

/** Creates a client of one service, for the Turnpike that `connection` finds. */
export function api<D extends Definition>(definition: D): Client<D> {
  return createClient(definition, connection());
}

/**
 * Returns the address and key from TURNPIKE_URL and TURNPIKE_KEY. If either is unset, it is taken from the local `up`
 * or the `turnpike login` that came last.
 */
export function connection(): RenewingConnection {
  const { TURNPIKE_URL, TURNPIKE_KEY } = process.env;
  // A script that failed to get its key must not go on with the local admin's key.
  if (TURNPIKE_KEY === "")
    throw new TurnpikeError(
      "unauthenticated",
      "missing_api_key",
      "TURNPIKE_KEY is empty. Set it to a key, or unset it.",
    );
  const known = TURNPIKE_URL && TURNPIKE_KEY ? undefined : lastKnown();
  const [url, key] = [TURNPIKE_URL || known?.url, TURNPIKE_KEY || known?.key];
  if (!url)
    throw new TurnpikeError(
      "unavailable",
      "not_running",
      "Turnpike is not running here. Start `turnpike up`, or set TURNPIKE_URL.",
    );
  if (key) return { url, key };
  const message = `Set TURNPIKE_KEY to a key for ${url}. If it has single sign-on, run \`turnpike login\`.`;
  throw new TurnpikeError("unauthenticated", "missing_api_key", message);
}

export function defaultUrl(): string | undefined {
  return process.env.TURNPIKE_URL || lastKnown()?.url;
}

/** Whether commands would use the admin key of a local `up`. */
export function usesLocalKey(): boolean {
  return !process.env.TURNPIKE_KEY && typeof lastKnown()?.key === "string";
}

/** The key of a local `up` and the tokens of a login must never be sent to any other address. */
function lastKnown(): RenewingConnection | undefined {
  const { TURNPIKE_URL, TURNPIKE_KEY } = process.env;
  const local = runningLocally().find(({ url }) => !TURNPIKE_URL || URL.parse(TURNPIKE_URL)?.origin === url);
  // A key without an address is meant for a local `up`, if one is running.
  const login = local && TURNPIKE_KEY ? undefined : savedLogin(TURNPIKE_URL);
  if (!login || (local && local.startedMs > login.startedMs)) return local;
  return { url: login.url, key: () => accessToken(login.url) };
}

function runningLocally(): Announcement[] {
  const read = (name: string): Announcement[] => {
    try {
      const announcement = JSON.parse(readFileSync(join(folder(), name), "utf8"));
      process.kill(announcement.pid, 0);
      return [announcement];
    } catch {
      // The `up` process that wrote this file has ended.
      return [];
    }
  };
  return (existsSync(folder()) ? readdirSync(folder()) : [])
    .filter((name) => name.endsWith(".json"))
    .flatMap(read)
    .sort((a, b) => b.startedMs - a.startedMs);
}
