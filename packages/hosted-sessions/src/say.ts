import { mask } from "@turnpike/config";
import type { CallerTool } from "@turnpike/contracts/caller_tool";
import { QueueMode, type Say, type ToolResults, type Tree } from "@turnpike/contracts/inbound";
import { type Part, Role, type ToolResult } from "@turnpike/contracts/message";
import { isMedia, textOf, textPart } from "@turnpike/contracts/parts";
import type { TurnOptions } from "@turnpike/contracts/turn_options";
import { type ApiCall, invalid, type ServiceContext } from "@turnpike/service-kit";
import { isCommand } from "@turnpike/session";
import { declaredTools } from "./caller-tools.ts";
import type { Destination } from "./destination.ts";
import { checkedLabels } from "./labels.ts";
import { checkAttachments, checkMessageSize } from "./message-size.ts";
import { checkedOptions } from "./turn-options.ts";

/** Far more calls than a model makes in one step. */
const MAX_RESULTS = 1024;

/** What an API caller says to a hosted agent. `SendRequest` and `Say` describe the fields. */
export interface UserMessage {
  readonly parts: Part[];
  readonly user?: string | undefined;
  readonly tags?: Readonly<Record<string, string>> | undefined;
  readonly options?: Partial<TurnOptions> | undefined;
  readonly tools?: readonly Partial<CallerTool>[] | undefined;
  readonly batched?: boolean | undefined;
  readonly results?: readonly ToolResult[] | undefined;
  readonly history?: Tree | undefined;
  readonly mode?: QueueMode | undefined;
  readonly literal?: boolean | undefined;
  readonly commands?: boolean | undefined;
}

/** Checks a message against every limit, and returns the action that `send` or `converse` stores. */
export async function sayAction(
  context: ServiceContext,
  { caller }: ApiCall,
  to: Destination,
  message: UserMessage,
): Promise<{ $case: "say"; value: Say }> {
  const { history, mode = QueueMode.UNSPECIFIED } = message;
  const results = checkedResults(context, message.results ?? []);
  checkMessageSize(message.parts);
  const isBlank = !message.parts.some(isMedia) && textOf(message.parts).trim() === "";
  if (isBlank && !results && !endsInResults(history)) throw invalid("The message is empty.");
  if (results && history) throw invalid("A message that starts a session holds its tool results in its history.");
  const parts = isBlank ? [] : message.parts;
  checkMedia(parts);
  const labels = checkedLabels(message.user ?? "", message.tags ?? {});
  const tools = declaredTools(message.tools ?? [], caller.key, message.batched);
  const options = await checkedOptions(caller, message.options ?? {});
  // A command's reply is plain text, which a caller that asks for JSON must never get.
  const literal = !!results || !!options?.schema || !isCommand(parts) || !(await takesCommands(context, to, message));
  return { $case: "say", value: { parts, mode, literal, tools, options, labels, results, history } };
}

export function checkMedia(parts: readonly Part[]): void {
  for (const { source, mimeType } of parts.flatMap(({ kind }) => (kind?.$case === "media" ? [kind.value] : []))) {
    if (source?.$case === "url" || (source?.$case === "data" && mimeType)) continue;
    throw invalid("An attachment needs a url, or data and a MIME type.");
  }
}

function endsInResults(history: Tree | undefined): boolean {
  return history?.nodes.findLast(({ id }) => id === history.leafId)?.message?.role === Role.TOOL;
}

function checkedResults(context: ServiceContext, given: readonly ToolResult[]): ToolResults | undefined {
  if (given.length === 0) return undefined;
  if (given.length > MAX_RESULTS) throw invalid(`A message brings at most ${MAX_RESULTS} tool results.`);
  checkAttachments(given.flatMap(({ parts }) => parts));
  const seen = new Set<string>();
  const results = given.map((result) => {
    if (seen.has(result.callId)) throw invalid(`Call ${JSON.stringify(result.callId.slice(0, 80))} has two results.`);
    seen.add(result.callId);
    return checkedResult(context, result);
  });
  return { results };
}

/** Checks the media of a caller's result, and masks the secrets in its text. */
export function checkedResult({ config }: ServiceContext, result: ToolResult): ToolResult {
  checkMedia(result.parts);
  const parts = result.parts.map(({ kind }) => {
    return kind?.$case === "text" ? textPart(mask(kind.value, config().tools.mask)) : { kind };
  });
  return { ...result, parts };
}

/** A program may pass on its customers' text, so an API message is a command only if the agent or the caller says so. */
async function takesCommands(
  { agents, bus, config }: ServiceContext,
  { address, session }: Destination,
  { literal, commands }: UserMessage,
): Promise<boolean> {
  if (literal) return false;
  if (commands) return true;
  const info = session ?? (await bus.log.info(address));
  if (!info?.ownAgent) return config().agents[info?.agent ?? ""]?.commands === true;
  const draft = info.draft ? agents.draftNow(address.tenant, info.agent) : undefined;
  return (draft ?? agents.ownNow(address.tenant, info.agent))?.settings.commands === true;
}
