import { listed } from "@turnpike/client/units";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { PlanVersion } from "@turnpike/contracts/plan";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";
import { describeDraft, diffCommand, type Versioned } from "./versioned.ts";

export const PLANS: Versioned = {
  noun: "plan",
  service: () => api(PlanServiceDefinition),
  list: async () => (await api(PlanServiceDefinition).list({})).plans,
};

export function readCommands(): Command[] {
  return [
    resultCommand("list", "list the plans, and the state of their drafts").action(list),
    resultCommand("show", "print a version's settings; with --json, all that it pins")
      .argument("<name>")
      .option("--version <number>", "this version instead of the active one", positiveInteger)
      .action(show),
    resultCommand("history", "list a plan's versions").alias("versions").argument("<name>").action(history),
    diffCommand(PLANS),
  ];
}

async function list(options: JsonOption): Promise<void> {
  const { plans } = await api(PlanServiceDefinition).list({});
  const hasAutopilot = plans.some(({ active }) => active?.plan?.autopilot);
  const rows = plans.map(({ name, active, draft }) => ({
    name,
    version: active?.number ?? null,
    mode: active?.plan?.mode ?? null,
    decider: active?.plan?.decider?.name ?? null,
    draft: describeDraft(draft),
    ...(hasAutopilot && { autopilot: describeAutopilot(active) }),
  }));
  const cells = rows.map((row) => Object.values(row).map((value) => value ?? "-"));
  const headings = ["NAME", "VERSION", "MODE", "DECIDER", "DRAFT", ...(hasAutopilot ? ["AUTOPILOT"] : [])];
  print(options, rows, () => table([headings, ...cells]));
}

function describeAutopilot(version: PlanVersion | undefined): string | null {
  if (!version?.plan?.autopilot) return null;
  if (version.plan.autopilot.paused) return "paused";
  const { move } = version;
  if (move && move.reason !== "proved" && !move.bound?.regularShare) return "on, has fallen back to primary";
  return version.tunedFrom ? `on, has tuned version ${version.tunedFrom}` : "on";
}

async function show(name: string, options: JsonOption & { version?: number }): Promise<void> {
  const plans = api(PlanServiceDefinition);
  const version = options.version
    ? (await plans.listVersions({ name })).versions[options.version - 1]
    : (await plans.get({ name })).active;
  if (!version) {
    const wanted = options.version ? `version ${options.version}` : "active version";
    throw new TurnpikeError("not_found", "unknown_version", `Plan "${name}" has no ${wanted}.`);
  }
  print(options, version, () => [...autopilotComments(version), JSON.stringify(version.settings, null, 2)].join("\n"));
}

/** What autopilot has put in the place of a version's settings. As comments, they leave the output a valid draft. */
function autopilotComments({ plan, move, tunedFrom }: PlanVersion): string[] {
  const thresholds = plan?.categories
    .filter(({ candidates }) => candidates.some(({ group }) => group === "primary"))
    .map(({ id, threshold }) => `threshold ${threshold}${id && ` in ${id}`}`);
  const trained = plan?.decider?.protocol === "local" && plan.decider.model;
  return [
    move && `Published by autopilot. ${move.explanation}`,
    tunedFrom > 0 && `In force: ${listed(...(thresholds ?? []), trained && `trained decider ${trained}`)}.`,
    tunedFrom > 0 && "Without autopilot, the settings below apply as they are.",
    plan?.autopilot?.paused && "A rollback has paused autopilot until the next publish.",
  ].flatMap((line) => (line ? `// ${line}` : []));
}

async function history(name: string, options: JsonOption): Promise<void> {
  const { versions } = await api(PlanServiceDefinition).listVersions({ name });
  const row = ({ number, timeMs, author, source, restores, move }: PlanVersion) => [
    number,
    time(timeMs),
    author || "(first start)",
    restores ? `version ${restores}` : (move?.explanation ?? source),
  ];
  print(options, versions, () => table([["VERSION", "PUBLISHED", "BY", "SOURCE OR REASON"], ...versions.map(row)]));
}
