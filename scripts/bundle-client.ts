// Builds `turnpike/client` into dist/client/: one module, and the declarations of its types.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { pnpm, root } from "./pnpm.ts";

const entry = join(root, "packages/client/src/turnpike.ts");
const packages = join(root, "packages");
const types = join(root, "dist/client/types");

await build({
  entryPoints: [entry],
  outfile: join(root, "dist/client/index.mjs"),
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});

await pnpm("exec", "tsc", "-p", "packages/client/tsconfig.types.json");
const { resolve } = createRequire(entry);
for (const file of globSync(join(types, "**/*.d.ts"))) {
  // Rewrite @turnpike/* imports as relative paths, because those package names resolve only inside the workspace.
  const text = readFileSync(file, "utf8").replaceAll(/(?<=")@turnpike\/[^"]+/g, (name) => {
    return `./${relative(dirname(file), join(types, relative(packages, resolve(name))))}`;
  });
  writeFileSync(file, text);
}
