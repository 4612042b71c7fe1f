import { existsSync } from "node:fs";
import { collect } from "@turnpike/client/pages";
import { encode } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import {
  type AddEvalCasesRequest,
  AddEvalCasesResponse,
  EvalConversation,
  EvalServiceDefinition,
} from "@turnpike/contracts/eval_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type LabelOptions, positiveInteger, tags, userName } from "../options.ts";
import { type JsonOption, note, print, resultCommand } from "../output.ts";
import { progress } from "../progress.ts";

interface Options extends JsonOption, LabelOptions {
  readonly agent?: string;
  readonly limit?: number;
  readonly keepSystem?: boolean;
  readonly prune?: boolean;
}

type Batch = Partial<Pick<AddEvalCasesRequest, "sessionIds" | "conversations">>;

const DEFAULT_LIMIT = 100;
const BATCH = { cases: 100, bytes: 2_000_000 };

export function addCommand(): Command {
  return resultCommand("add", "add sessions, or the conversations in files, to a set, which is created if it is new")
    .argument("<set>")
    .argument("[sources...]", "session ids, files or folders; without any, the sessions that the options choose")
    .option("--agent <id>", "choose this agent's sessions")
    .option("--user <name>", "choose this end user's sessions; with files, the user that they belong to", userName)
    .option("--tag <name=value>", "choose the sessions with this tag; may be repeated", tags)
    .option("--limit <count>", `choose the newest sessions (default: ${DEFAULT_LIMIT})`, positiveInteger)
    .option("--keep-system", "send a file's system messages after the agent's prompt, instead of leaving them out")
    .option("--prune", "then delete the set's other cases, so that it holds just these")
    .action(add);
}

async function add(set: string, sources: string[], options: Options): Promise<void> {
  const batches = sources.length > 0 ? await batchesOfSources(sources, options) : await batchesOfFilter(options);
  const sizeOf = ({ sessionIds = [], conversations = [] }: Batch) => sessionIds.length + conversations.length;
  const total = batches.reduce((sum, batch) => sum + sizeOf(batch), 0);
  const sum = AddEvalCasesResponse.create();
  const report = progress("Adding");
  for (const batch of batches) {
    const done = await api(EvalServiceDefinition).addCases({ set, skipsDrafts: sources.length === 0, ...batch });
    sum.set = done.set ?? sum.set;
    sum.added += done.added;
    sum.unchanged += done.unchanged;
    sum.replaced += done.replaced;
    sum.skippedDrafts += done.skippedDrafts;
    sum.caseIds.push(...done.caseIds);
    sum.refused.push(...done.refused);
    if (batches.length > 1) report(sum.added + sum.unchanged + sum.skippedDrafts + sum.refused.length, total);
  }
  if (sum.skippedDrafts > 0)
    note(`Left out, because they ran on a draft: ${sum.skippedDrafts}. Add those by their ids.`);
  // A refused case may be a new version of one that the set has.
  const pruned = options.prune && sum.set && sum.refused.length === 0 ? await prune(set, new Set(sum.caseIds)) : 0;
  if (pruned > 0) sum.set = (await api(EvalServiceDefinition).getSet({ set })).set;
  print(options, { ...sum, pruned }, () => {
    const said = [
      `Added ${sum.added}.`,
      sum.unchanged > 0 && `The set already had ${sum.unchanged}.`,
      sum.replaced > 0 && `Earlier copies replaced: ${sum.replaced}.`,
      pruned > 0 && `Other cases deleted: ${pruned}.`,
      sum.set && `Cases in "${set}": ${sum.set.cases}, steps: ${sum.set.steps}.`,
    ];
    return said.filter(Boolean).join(" ");
  });
  if (sum.refused.length > 0) {
    throw new TurnpikeError("invalid", "cases_refused", ["These were not added.", ...sum.refused].join("\n"));
  }
}

/** Deletes all of a set's cases but the given ones, and returns how many it deleted. */
async function prune(set: string, kept: ReadonlySet<string>): Promise<number> {
  const evals = api(EvalServiceDefinition);
  const others = await collect(
    Infinity,
    (pageToken) => evals.listCases({ set, pageToken }),
    ({ cases }) => cases.filter(({ id }) => !kept.has(id)),
  );
  for (const { id: caseId } of others) await evals.deleteCase({ set, caseId });
  return others.length;
}

async function batchesOfSources(sources: string[], options: Options): Promise<Batch[]> {
  const isPath = (source: string) => existsSync(source) || !/^[\w-]+$/.test(source);
  const { paths = [], ids = [] } = Object.groupBy(sources, (source) => (isPath(source) ? "paths" : "ids"));
  if (options.agent || options.tag || options.limit || (options.user && ids.length > 0)) {
    throw badOptions("--agent, --tag, --limit and --user choose sessions, so they do not go with ids or files.");
  }
  const conversations: EvalConversation[] = [];
  for (const path of paths) {
    const read = await (await import("@turnpike/evals/import")).readConversations(path, options.keepSystem);
    for (const warning of read.warnings) note(`warning: ${warning}`);
    for (const one of read.conversations) conversations.push({ ...one, user: one.user || (options.user ?? "") });
  }
  const bytesOf = (conversation: EvalConversation) => encode(EvalConversation, conversation).length;
  return [
    ...split(ids).map((sessionIds) => ({ sessionIds })),
    ...split(conversations, bytesOf).map((some) => ({ conversations: some })),
  ];
}

async function batchesOfFilter({ agent, user, tag, limit }: Options): Promise<Batch[]> {
  if (!agent && !user && !tag && !limit) {
    throw badOptions("Give session ids or files, or choose sessions with --agent, --user, --tag or --limit.");
  }
  const found = await collect(
    limit ?? DEFAULT_LIMIT,
    (pageToken) => api(SessionServiceDefinition).list({ agent, user, tags: tag, pageToken }),
    // A gateway session has no agent, and its requests are not stored.
    ({ sessions }) => sessions.filter((session) => session.agent && session.leafId),
  );
  if (found.length === 0)
    throw new TurnpikeError("not_found", "no_sessions", "No session of a hosted agent matches these options.");
  if (!limit && found.length === DEFAULT_LIMIT) note(`The newest ${DEFAULT_LIMIT} are taken. For more, give --limit.`);
  return split(found.map(({ id }) => id)).map((sessionIds) => ({ sessionIds }));
}

function split<Item>(items: readonly Item[], bytesOf: (item: Item) => number = () => 0): Item[][] {
  const batches: Item[][] = [];
  let bytes = 0;
  for (const item of items) {
    const [last, size] = [batches.at(-1), bytesOf(item)];
    const fits = last && last.length < BATCH.cases && bytes + size <= BATCH.bytes;
    if (fits) last.push(item);
    else batches.push([item]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}

function badOptions(message: string): TurnpikeError {
  return new TurnpikeError("invalid", "bad_options", message);
}
