import type { AgentVersion } from "@turnpike/contracts/agent";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table, time } from "../output.ts";
import {
  type ChangeOptions,
  changeCommand,
  describeDraft,
  diffCommand,
  publishCommands,
  readSettings,
  reportDraft,
  type Versioned,
} from "./versioned.ts";

const service = () => api(AgentServiceDefinition);

const AGENTS: Versioned = {
  noun: "agent",
  service,
  async list() {
    const { agents } = await service().list({});
    // The list leaves out the text of a draft's changes.
    return Promise.all(agents.map((agent) => (agent.draft ? service().get({ name: agent.name }) : agent)));
  },
};

export function define(command: Command): Command {
  const subcommands = [
    resultCommand("list", "list the agents, and the state of their drafts").action(list),
    resultCommand("show", "print a version's settings; with --json, also its persona and skill files")
      .argument("<name>")
      .option("--version <number>", "this version instead of the active one", positiveInteger)
      .addOption(new Option("--draft", "the saved draft instead").conflicts("version"))
      .action(show),
    resultCommand("history", "list an agent's versions").alias("versions").argument("<name>").action(history),
    diffCommand(AGENTS),
    changeCommand(AGENTS, "draft", "save a draft of a new agent, or of one of the tenant's own")
      .option("--file <file>", "a JSON5 file with one agent's settings")
      .addOption(new Option("--replace", "replace a saved draft, whoever saved it").conflicts(["revision", "discard"]))
      .addOption(new Option("--discard", "drop the saved draft").conflicts("file"))
      .action(draft),
    ...publishCommands(AGENTS),
    resultCommand("allowance", "print what the operator lets this tenant build agents and plans with").action(
      allowance,
    ),
  ];
  for (const subcommand of subcommands) command.addCommand(subcommand);
  return command;
}

async function list(options: JsonOption): Promise<void> {
  const { agents } = await service().list({});
  const rows = agents.map(({ name, active, own, plan, draft }) => ({
    name,
    version: active?.number || null,
    source: own ? "api" : "file",
    plan: plan || null,
    draft: describeDraft(draft),
  }));
  const cells = rows.map((row) => Object.values(row).map((value) => value ?? "-"));
  print(options, rows, () => table([["NAME", "VERSION", "SOURCE", "PLAN", "DRAFT"], ...cells]));
  for (const { name, problems } of agents) for (const problem of problems) note(`warning: ${name}: ${problem}`);
}

async function show(name: string, options: JsonOption & { version?: number; draft?: boolean }): Promise<void> {
  const shown = options.draft
    ? (await service().get({ name })).draft
    : await service().getVersion({ name, version: options.version });
  if (!shown) throw new TurnpikeError("not_found", "no_draft", `Agent "${name}" has no draft.`);
  print(options, shown, () => JSON.stringify(shown.settings, null, 2));
}

async function history(name: string, options: JsonOption): Promise<void> {
  const { versions } = await service().listVersions({ name });
  const row = ({ number, timeMs, author, source, restores }: AgentVersion) => [
    number,
    time(timeMs),
    author || "(config file)",
    restores ? `version ${restores}` : source,
  ];
  print(options, versions, () => table([["VERSION", "PUBLISHED", "BY", "SOURCE"], ...versions.map(row)]));
}

async function draft(
  name: string,
  options: ChangeOptions & { file?: string; discard?: boolean; replace?: boolean },
): Promise<void> {
  const { file, discard, replace } = options;
  const revision = replace ? await currentRevision(name) : options.revision;
  if (discard) return reportDraft(options, await service().discardDraft({ name, revision }));
  if (!file) throw new TurnpikeError("invalid", "no_change", "Give --file or --discard.");
  const settings = await readSettings(AGENTS, file, '{ plan: "auto", prompt: "…" }');
  reportDraft(options, await service().saveDraft({ name, revision, settings }));
}

async function currentRevision(name: string): Promise<string | undefined> {
  const { agents } = await service().list({});
  return agents.find((agent) => agent.name === name)?.revision;
}

async function allowance(options: JsonOption): Promise<void> {
  const { allowance } = await service().list({});
  if (!allowance) throw new TurnpikeError("forbidden", "role_too_low", "Only an admin sees the tenant's allowance.");
  const rows = Object.entries(allowance).map(([name, value]) => [name, [value].flat().join(", ") || "none"]);
  print(options, allowance, () => table(rows));
}
