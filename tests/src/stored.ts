import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** The files under a folder that hold a text. */
export async function filesHolding(dir: string, text: string): Promise<string[]> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  // A running server may remove a file between the listing and the read.
  const contents = await Promise.all(files.map((file) => readFile(file).catch(() => undefined)));
  return files.filter((_, at) => contents[at]?.includes(text));
}
