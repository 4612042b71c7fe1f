import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Client, type Connection, createClient, type Definition } from "@turnpike/client";
import { TurnpikeError } from "@turnpike/contracts/error";

interface Announcement extends Connection {
  readonly pid: number;
  readonly startedMs: number;
}

/** Each running `up` leaves a file here, which only its user can read. */
const folder = () => join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "turnpike", "running");

/** Lets this user's client commands find this `up`. Returns the way to withdraw it. */
export function announce(connection: Connection): () => void {
  const file = join(folder(), `${new URL(connection.url).port}.json`);
  const announcement: Announcement = { ...connection, pid: process.pid, startedMs: Date.now() };
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify(announcement), { mode: 0o600 });
  renameSync(`${file}.new`, file);
  return () => rmSync(file, { force: true });
}

export function api<D extends Definition>(definition: D): Client<D> {
  return createClient(definition, connection());
}

/** TURNPIKE_URL and TURNPIKE_KEY. The local `up` that started last stands in for what is unset. */
export function connection(): Connection {
  const { TURNPIKE_URL, TURNPIKE_KEY } = process.env;
  // The local key is never sent to another address.
  const sameAddress = ({ url }: Connection) => !TURNPIKE_URL || URL.parse(TURNPIKE_URL)?.origin === url;
  const local = TURNPIKE_URL && TURNPIKE_KEY ? undefined : runningLocally().find(sameAddress);
  const [url, key] = [TURNPIKE_URL || local?.url, TURNPIKE_KEY || local?.key];
  if (!url)
    throw new TurnpikeError(
      "unavailable",
      "not_running",
      "Turnpike is not running here. Start `turnpike up`, or set TURNPIKE_URL.",
    );
  if (!key) throw new TurnpikeError("unauthenticated", "missing_api_key", `Set TURNPIKE_KEY to a key for ${url}.`);
  return { url, key };
}

function runningLocally(): Announcement[] {
  const read = (name: string): Announcement[] => {
    try {
      const announcement = JSON.parse(readFileSync(join(folder(), name), "utf8"));
      process.kill(announcement.pid, 0);
      return [announcement];
    } catch {
      // That `up` has ended.
      return [];
    }
  };
  return (existsSync(folder()) ? readdirSync(folder()) : [])
    .filter((name) => name.endsWith(".json"))
    .flatMap(read)
    .sort((a, b) => b.startedMs - a.startedMs);
}
