import { existsSync } from "node:fs";
import { resolve } from "node:path";

/**
 * Returns the path of test data that is kept beside the repository, or undefined (for `test.skipIf`) if it is absent.
 */
export function sharedData(relativePath: string): string | undefined {
  const path = resolve(import.meta.dirname, "../../../../shared/data", relativePath);
  if (existsSync(path)) return path;
  process.stderr.write(`Skipping the tests that read ${path}, which is absent.\n`);
  return undefined;
}
