import { constants, type Dirent } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readdir } from "node:fs/promises";
import { join } from "node:path";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_CREAT } = constants;

/**
 * The user id of `nobody`, if this process is root. Commands run as that user, so it must own the workspace's files.
 */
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
 * An open folder of a workspace. Entries are opened one name at a time through the folder's descriptor, and links are
 * never followed. So nothing outside the workspace can be reached, even if a command swaps a folder for a link.
 */
export class Folder implements AsyncDisposable {
  /** The path from the workspace's root. The model is never shown the path on the host. */
  readonly path: string;
  readonly #handle: FileHandle;
  readonly #base: string;

  private constructor(handle: FileHandle, hostPath: string, path: string) {
    this.path = path;
    this.#handle = handle;
    // Only Linux can open entries through a descriptor's path. Commands, which could swap links, also run only there.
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
  // Ignore errors: on a volume that does not let root change owners, the file tools still work.
  if (NOBODY) await handle.chown(NOBODY, NOBODY).catch(() => {});
  return handle;
}
