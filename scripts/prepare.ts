// npm runs this before it packs the checkout, and before it installs from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { setUp } from "./checkout.ts";
import { root } from "./pnpm.ts";

const { npm_config_user_agent: agent, npm_config_global_prefix: prefix = "", _PACOTE_NO_PREPARE_ } = process.env;
/**
 * Whether this is npm's inner install. For a git URL, npm first runs a second npm in its clone, and then prepares the
 * clone again to pack it.
 */
const isInnerInstall = _PACOTE_NO_PREPARE_ !== undefined;

// `pnpm install` runs this script too, but does not need a bundle.
if (!agent?.startsWith("pnpm/") && !isInnerInstall) {
  undoGlobalLink();
  await setUp({ build: true });
  await import("./bundle.ts");
  await import("./bundle-client.ts");
}

/**
 * Removes the link that npm's inner install leaves behind. The inner npm inherits `--global`, and so links the
 * package's install path to the temporary clone. The package would then be deleted with the clone.
 */
function undoGlobalLink(): void {
  const installed = join(prefix, "lib/node_modules/turnpike");
  if (!basename(root).startsWith("git-clone") || !existsSync(installed)) return;
  if (!lstatSync(installed).isSymbolicLink() || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
