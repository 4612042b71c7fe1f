import { constants, type Dirent } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readdir } from "node:fs/promises";
import { join } from "node:path";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_CREAT } = constants;

/** Root runs commands as this user, so it gives a workspace's files to it. */
export const NOBODY = process.getuid?.() === 0 ? 65534 : undefined;

const REASONS: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "is not a folder",
  EISDIR: "is a folder",
  ENXIO: "is not a regular file",
  EACCES: "may not be opened, by its permissions",
  ENAMETOOLONG: "has too long a name",
  ENOSPC: "cannot be written, because the disk is full",
};

/**
 * An open folder of a workspace. Its entries are opened one name at a time, through its descriptor and never through
 * a link. So nothing outside is reached, even if a command swaps a folder for a link meanwhile.
 */
export class Folder implements AsyncDisposable {
  /** From the workspace's root: all that the model is told of where it is. */
  readonly path: string;
  readonly #handle: FileHandle;
  readonly #base: string;

  private constructor(handle: FileHandle, hostPath: string, path: string) {
    this.path = path;
    this.#handle = handle;
    // Only Linux can name a descriptor's entries, and only there can a command run.
    this.#base = process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : hostPath;
  }

  static async root(hostPath: string): Promise<Folder> {
    await mkdir(hostPath, { recursive: true, mode: 0o700 });
    return new Folder(await handOver(await open(hostPath, O_RDONLY | O_DIRECTORY)), hostPath, "");
  }

  pathOf(name: string): string {
    return join(this.path, name);
  }

  async entries(): Promise<Dirent[]> {
    return (await readdir(this.#base, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async folder(name: string, create = false): Promise<Folder> {
    const hostPath = join(this.#base, name);
    if (create) await mkdir(hostPath).catch((error) => error.code === "EEXIST" || this.#fail(name, error));
    const handle = await this.#open(name, O_RDONLY | O_DIRECTORY);
    return new Folder(create ? await handOver(handle) : handle, hostPath, this.pathOf(name));
  }

  async file(name: string, flags: number): Promise<FileHandle> {
    // Opening a pipe would otherwise wait for its other end.
    const handle = await this.#open(name, flags | O_NONBLOCK);
    const stats = await handle.stat();
    if (stats.isFile()) return flags & O_CREAT ? handOver(handle) : handle;
    await handle.close();
    return this.#fail(name, { code: stats.isDirectory() ? "EISDIR" : "ENXIO" });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#handle.close();
  }

  #open(name: string, flags: number): Promise<FileHandle> {
    return open(join(this.#base, name), flags | O_NOFOLLOW).catch((error) => this.#fail(name, error));
  }

  async #fail(name: string, { code = "" }: { code?: string }): Promise<never> {
    const stats = await lstat(join(this.#base, name)).catch(() => undefined);
    const reason = stats?.isSymbolicLink() ? "is a link, and links are not followed" : REASONS[code];
    throw new Error(`${JSON.stringify(this.pathOf(name))} ${reason ?? `cannot be opened (${code})`}.`);
  }
}

async function handOver(handle: FileHandle): Promise<FileHandle> {
  // A volume that does not let root change owners still serves the file tools.
  if (NOBODY) await handle.chown(NOBODY, NOBODY).catch(() => {});
  return handle;
}
