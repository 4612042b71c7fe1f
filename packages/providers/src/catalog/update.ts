// Rewrites snapshot.json from the model data of @earendil-works/pi-ai, which is too heavy to depend on.
// Usage: node packages/providers/src/catalog/update.ts [VERSION]
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wellKnown } from "../well-known.ts";
import { type CatalogEntry, efforts, type Price } from "./entry.ts";

type Cost = Record<"input" | "output" | "cacheRead" | "cacheWrite", number>;

interface Model {
  id: string;
  type: string;
  provider: string;
  contextWindow: number;
  maxTokens: number;
  input: string[];
  reasoning: boolean;
  cost: Cost & { tiers?: (Cost & { inputTokensAbove: number })[] };
  thinkingLevelMap?: Record<string, string | null>;
  compat?: { supportsTemperature?: boolean; supportsMidConvoSystemMessages?: boolean };
}

/** The source writes zero for a price that it does not know. */
function priceOf({ input, output, cacheRead, cacheWrite }: Cost): Price {
  return { input, output, cacheRead: cacheRead || undefined, cacheWrite: cacheWrite || undefined };
}

function entryOf({ cost, compat, thinkingLevelMap: levels = {}, ...model }: Model): CatalogEntry {
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...priceOf(tier) }));
  const isPriced = cost.input > 0 || model.id.endsWith(":free");
  // In the source data, null marks an unsupported level. The two highest levels are supported only if listed.
  const accepts = (effort: string) => {
    const level = levels[effort === "none" ? "off" : effort];
    return /xhigh|max/.test(effort) ? Boolean(level) : level !== null;
  };
  return {
    window: model.contextWindow,
    output: model.maxTokens,
    price: isPriced ? { ...priceOf(cost), tiers } : undefined,
    images: model.input.includes("image"),
    efforts: model.reasoning ? efforts.filter(accepts).join(" ") : "",
    fixedSampling: compat?.supportsTemperature === false || undefined,
    systemFirst: (model.provider === "anthropic" && !compat?.supportsMidConvoSystemMessages) || undefined,
  };
}

using folder = mkdtempDisposableSync(join(tmpdir(), "turnpike-catalog-"));
const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: folder.path }).toString().trim();
const read = (path: string) => JSON.parse(readFileSync(join(folder.path, "package", path), "utf8"));
run("tar", "xzf", run("npm", "pack", "--silent", `@earendil-works/pi-ai@${process.argv[2] ?? "latest"}`));

const lines = [...new Set(wellKnown.values().map(({ catalog }) => catalog))].flatMap((vendor) => {
  const byApi: Record<string, Record<string, Model>> = vendor ? read(`dist/providers/data/${vendor}.json`) : {};
  const models = Object.values(byApi).flatMap((models) => Object.values(models).filter(({ type }) => type === "chat"));
  return [...new Map(models.map((model) => [model.id, model])).values()].map(
    (model) => `${JSON.stringify(`${vendor}/${model.id}`)}:${JSON.stringify(entryOf(model))}`,
  );
});
const { name, version, author, license } = read("package.json");
const source = JSON.stringify(`${name} ${version}, by ${author}, ${license} licence`);
writeFileSync(join(import.meta.dirname, "snapshot.json"), `{"source":${source},"models":{\n${lines.join(",\n")}\n}}\n`);
