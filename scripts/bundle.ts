// Bundles the CLI into dist/, which runs on Node 24 without node_modules.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { root } from "./pnpm.ts";

const dist = join(root, "dist");

/** esbuild does not follow `import.meta.resolve("file")`, which is how the source names what it reads at run time. */
const copyResolvedFiles: Plugin = {
  name: "copy-resolved-files",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replaceAll(/import\.meta\.resolve\("([^"]+)"\)/g, (_, specifier) => {
        const file = createRequire(path).resolve(specifier);
        const copy = join("files", relative(root, file));
        cpSync(file, join(dist, copy));
        return `import.meta.resolve(${JSON.stringify(`./${copy}`)})`;
      }),
    }));
  },
};

rmSync(dist, { recursive: true, force: true });
await build({
  entryPoints: { turnpike: join(root, "packages/cli/src/main.ts") },
  outdir: dist,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  // What the source imports lazily stays in a file of its own.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node24",
  // Bundled CommonJS packages still call require for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  plugins: [copyResolvedFiles],
  logLevel: "warning",
});
