import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "..");
const read = (file) => readFileSync(join(root, file), "utf8");
const packages = globSync("{packages,services}/*/package.json", { cwd: root }).map((file) => {
  const dir = file.replace("/package.json", "");
  const { name, dependencies = {}, devDependencies = {}, scripts = {} } = JSON.parse(read(file));
  const sources = globSync(`${dir}/src/**/*.{ts,tsx}`, { cwd: root }).filter(
    (source) => !/\.(test|fixture)\./.test(source),
  );
  const imports = sources.flatMap((source) =>
    [...read(source).matchAll(/(?:from |import[ (])"([^"]+)"/g)].map(([, target]) =>
      target.startsWith(".") ? join(source, "..", target) : target,
    ),
  );
  return {
    dir,
    name,
    uses: Object.keys(dependencies),
    devUses: Object.keys(devDependencies),
    sources,
    imports,
    scripts,
  };
});
const services = packages.filter(({ dir }) => dir.startsWith("services/")).map(({ name }) => name);

test("only the CLI, which starts them, depends on a service", () => {
  const users = packages.filter(({ uses }) => uses.some((name) => services.includes(name)));
  expect(users.map(({ name }) => name)).toEqual(["@turnpike/cli"]);
});

test("no service imports another", () => {
  const importers = packages.filter(({ imports }) =>
    imports.some((target) => services.some((name) => `${target}/`.startsWith(`${name}/`))),
  );
  expect(importers.map(({ name }) => name)).toEqual(["@turnpike/cli"]);
});

// Biome's noImportCycles checks the files. Packages can form a cycle even where their files do not.
test("no packages depend on each other in a cycle, even for their tests", () => {
  const needs = new Map(packages.map(({ name, uses, devUses }) => [name, [...uses, ...devUses]]));
  const visited = new Set();
  const cyclesFrom = (name, path) => {
    if (path.includes(name)) return [[...path.slice(path.indexOf(name)), name].join(" > ")];
    if (visited.has(name)) return [];
    visited.add(name);
    return (needs.get(name) ?? []).flatMap((next) => cyclesFrom(next, [...path, name]));
  };
  expect(packages.flatMap(({ name }) => cyclesFrom(name, []))).toEqual([]);
});

test("no package reaches into another's files", () => {
  const reaches = packages.flatMap(({ dir, imports }) =>
    imports.filter(
      (target) => /^(packages|services|tests|bench|scripts)\//.test(target) && !target.startsWith(`${dir}/`),
    ),
  );
  expect(reaches).toEqual([]);
});

test("product code imports nothing that is meant for tests", () => {
  const imports = packages.filter(({ name }) => name !== "@turnpike/testkit").flatMap(({ imports }) => imports);
  expect(imports.filter((target) => /\.(test|fixture)\.|^@turnpike\/test|^(vitest|fast-check)$/.test(target))).toEqual(
    [],
  );
});

test("a package has a test script exactly if it has tests, so that none is left out of a run", () => {
  const withTests = packages.filter(
    ({ dir }) => globSync(`${dir}/{src,test}/**/*.test.{ts,tsx}`, { cwd: root }).length > 0,
  );
  expect(packages.filter(({ scripts }) => scripts.test).map(({ dir }) => dir)).toEqual(withTests.map(({ dir }) => dir));
});

test.each(["session", "routing"])("%s is pure: it imports only the contracts and hashing", (pure) => {
  const { dir, imports } = packages.find(({ name }) => name === `@turnpike/${pure}`);
  expect(imports.length).toBeGreaterThan(0);
  expect(
    imports.filter((target) => !target.startsWith(dir) && !/^(@turnpike\/contracts\/|node:crypto$)/.test(target)),
  ).toEqual([]);
});

test.each(["session", "routing"])("%s is pure: it uses no clock, randomness or network", (pure) => {
  const { sources } = packages.find(({ name }) => name === `@turnpike/${pure}`);
  const impure = /Date\.now|new Date\(\)|(performance|process)\.\w|\brandom\w*\(|\b(fetch|setTimeout|setInterval)\(/;
  expect(sources.filter((source) => impure.test(read(source)))).toEqual([]);
});
