// The commands that plans and agents share.

import { changedLines } from "@turnpike/contracts/changed-lines";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Plan } from "@turnpike/contracts/plan";
import type { Change, Draft } from "@turnpike/contracts/plan_service";
import type { Command } from "commander";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand } from "../output.ts";

interface Info {
  readonly name: string;
  readonly revision: string;
  readonly active: { readonly number: number; readonly tunedFrom?: number } | undefined;
  readonly draft: Draft | undefined;
}

interface Publication {
  readonly version:
    | { readonly number: number; readonly restores: number; readonly plan?: Plan | undefined }
    | undefined;
  readonly changes: readonly Change[];
  readonly warnings?: string | undefined;
}

type Named = { name: string; revision?: string | undefined };

export interface Versioned {
  readonly noun: "plan" | "agent";
  /** All of them, each with the changes of its draft. */
  list(): Promise<Info[]>;
  service(): {
    get(request: Named): Promise<Info>;
    diff(
      request: Named & { fromVersion?: number | undefined; toVersion?: number | undefined },
    ): Promise<{ changes: Change[] }>;
    publish(request: Named): Promise<Publication>;
    rollback(request: Named & { toVersion?: number | undefined }): Promise<Publication>;
    retire(request: Named): Promise<unknown>;
  };
}

export interface ChangeOptions extends JsonOption {
  readonly revision?: string;
}

export function changeCommand({ noun }: Versioned, name: string, description: string, argument = "<name>"): Command {
  return resultCommand(name, description)
    .argument(argument)
    .option("--revision <revision>", `go ahead only if the ${noun} is still as \`${noun} diff\` showed it`);
}

/** `publish`, `rollback` and `retire`. */
export function publishCommands(kind: Versioned): Command[] {
  const { noun, service } = kind;
  const [title, kept] = noun === "plan" ? ["Plan", "evidence"] : ["Agent", "sessions"];
  return [
    changeCommand(kind, "publish", "make the draft the active version").action(
      async (name: string, options: ChangeOptions) => {
        report(noun, name, options, await service().publish({ name, revision: options.revision }));
      },
    ),
    changeCommand(kind, "rollback", `publish a copy of an earlier version; the only ${noun} needs no name`, "[name]")
      .option("--to <version>", "this version instead of the one before", positiveInteger)
      .action(async (given: string | undefined, options: ChangeOptions & { to?: number }) => {
        const name = given ?? (await onlyName(kind));
        report(
          noun,
          name,
          options,
          await service().rollback({ name, revision: options.revision, toVersion: options.to }),
        );
      }),
    changeCommand(kind, "retire", `withdraw ${withArticle(noun)} that the config file does not have`).action(
      async (name: string, options: ChangeOptions) => {
        await service().retire({ name, revision: options.revision });
        print(options, { name, retired: true }, () => `${title} "${name}" is retired. Its versions and ${kept} stay.`);
      },
    ),
  ];
}

export function diffCommand({ noun, service, list }: Versioned): Command {
  return resultCommand("diff", `show what publishing would change, for one ${noun} or for all`)
    .argument("[name]")
    .option("--from <version>", "compare from this version instead of the active one", positiveInteger)
    .option("--to <version>", "compare to this version instead of the draft", positiveInteger)
    .action(async (name: string | undefined, options: JsonOption & { from?: number; to?: number }) => {
      if (options.from || options.to) {
        if (!name)
          throw new TurnpikeError("invalid", "missing_name", `--from and --to need ${withArticle(noun)}'s name.`);
        const { changes } = await service().diff({ name, fromVersion: options.from, toVersion: options.to });
        return print(options, { name, changes }, () => describeChanges(changes) || "No differences.");
      }
      const chosen = name ? [await service().get({ name })] : await list();
      const pending = chosen.map(pendingOf);
      print(options, name ? pending[0] : pending, () => chosen.map(describePending).join("\n\n"));
      if (pending.some(({ problems }) => problems.length > 0)) process.exitCode = 1;
    });
}

/** Prints a draft that has just been saved or discarded. */
export function reportDraft(options: JsonOption & { discard?: boolean }, info: Info): void {
  print(options, pendingOf(info), () => describePending(info));
  // The draft is saved but has problems. Exit with a failure, so that a script does not go on to publish it.
  if (!options.discard && info.draft?.problems.length) process.exitCode = 1;
}

export async function readSettings({ noun }: Versioned, file: string, example: string): Promise<object> {
  const settings = await (await import("@turnpike/config")).readJson5(file);
  if (typeof settings === "object" && settings !== null && !Array.isArray(settings)) return settings;
  throw new TurnpikeError("invalid", `bad_${noun}`, `${file} must hold one ${noun}'s settings, such as ${example}.`);
}

export function describeDraft(draft: Draft | undefined): string {
  if (!draft) return "none";
  const { source, problems, stale, changes } = draft;
  const state = problems.length > 0 ? "not valid" : stale ? "stale" : changes.length > 0 ? "changed" : "unchanged";
  return `${state} (${source})`;
}

function withArticle(noun: Versioned["noun"]): string {
  return noun === "agent" ? "an agent" : "a plan";
}

async function onlyName({ noun, list }: Versioned): Promise<string> {
  const names = (await list()).map(({ name }) => name);
  if (names[0] && names.length === 1) return names[0];
  throw new TurnpikeError(
    "invalid",
    "missing_name",
    `Name ${withArticle(noun)}: ${names.join(", ") || "there is none"}.`,
  );
}

function report(noun: string, name: string, options: JsonOption, { version, changes, warnings }: Publication): void {
  for (const warning of warnings?.split("\n") ?? []) note(`warning: ${warning}`);
  const { number, restores, plan } = version ?? {};
  const paused = plan?.autopilot?.paused
    ? `\nAutopilot is paused until "turnpike plan publish ${name}", and falls back only on new verdicts.\n` +
      `The verdicts so far may show that this version loses too much: see "turnpike plan proof ${name}".`
    : "";
  print(options, { name, version: number, published: changes.length > 0, changes }, () =>
    changes.length === 0
      ? `Nothing to publish: version ${number} of ${noun} "${name}" is the same.`
      : `Published version ${number} of ${noun} "${name}"${restores ? `, a copy of version ${restores}` : ""}.\n${describeChanges(changes)}${paused}`,
  );
}

/** Summarises unpublished changes for `--json` output. */
function pendingOf({ name, revision, active, draft }: Info) {
  const { source = null, stale = false, problems = [], changes = [] } = draft ?? {};
  return { name, version: active?.number ?? null, revision, source, stale, problems, changes };
}

function describePending({ name, revision, active, draft }: Info): string {
  if (!draft) return `${name}: there is no draft.`;
  const which = draft.source === "api" ? "the saved draft" : "the config file";
  const base = active ? `version ${active.number}` : "nothing published";
  const tuned = active?.tunedFrom ? ", apart from autopilot's tuning" : "";
  if (draft.problems.length > 0) return [`${name}: ${which} is not valid:`, ...draft.problems].join("\n  ");
  if (draft.changes.length === 0) return `${name}: ${which} equals ${base}${tuned}.`;
  const heading = `${name}: from ${base} to ${which} (revision ${revision}${draft.stale ? ", stale" : ""})`;
  return `${heading}\n${describeChanges(draft.changes)}`;
}

function describeChanges(changes: readonly Change[]): string {
  const lines = changes.flatMap(({ path, before, after }) => {
    if (!`${before}${after}`.includes("\n")) return [before && `- ${path}: ${before}`, after && `+ ${path}: ${after}`];
    const { line, removed, added } = changedLines(before, after);
    return [
      `  ${path}, from line ${line}:`,
      ...removed.map((text) => `-   ${text}`),
      ...added.map((text) => `+   ${text}`),
    ];
  });
  return lines.filter(Boolean).join("\n");
}
