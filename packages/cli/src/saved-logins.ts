import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** What `turnpike login` got from one Turnpike. */
export interface Login {
  /** An origin. */
  readonly url: string;
  readonly accessToken: string;
  readonly expiresMs: number;
  readonly refreshToken: string;
  readonly startedMs: number;
}

export function stateFolder(name: string): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "turnpike", name);
}

const fileOf = (url: string) => join(stateFolder("logins"), `${encodeURIComponent(url)}.json`);

/** Only the user can read the file. It is replaced whole, so that commands which run together never see half of it. */
export function saveLogin(login: Login): void {
  const draft = `${fileOf(login.url)}.${process.pid}`;
  mkdirSync(stateFolder("logins"), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify(login), { mode: 0o600 });
  renameSync(draft, fileOf(login.url));
}

export function removeLogin({ url }: Login): void {
  rmSync(fileOf(url), { force: true });
}

/** The newest login, or the one for an address if that is given. */
export function savedLogin(address?: string): Login | undefined {
  const folder = stateFolder("logins");
  const read = (name: string): Login[] => {
    try {
      const login = JSON.parse(readFileSync(join(folder, name), "utf8"));
      return login.url && login.refreshToken ? [login] : [];
    } catch {
      // A damaged file counts as no login, and the next `turnpike login` replaces it.
      return [];
    }
  };
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .flatMap(read)
    .filter(({ url }) => !address || URL.parse(address)?.origin === url)
    .sort((a, b) => b.startedMs - a.startedMs)[0];
}
