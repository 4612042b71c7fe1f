import { type Agent, matchesTool } from "@turnpike/config";
import { Role, type ToolCall, type ToolResult } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, parseArguments, resultsOf, textOf, textsOf } from "@turnpike/contracts/parts";
import { isTaskId } from "@turnpike/contracts/task-id";
import { reportedTask, TASK_TOOLS, taskDescribedIn } from "@turnpike/session";
import { eventsBackwards } from "../../branch.ts";
import { instructionsOf } from "../../instructions/instructions.ts";
import type { ToolContext } from "../../tool.ts";
import { addressLines } from "../search/results.ts";
import { isOnListedHost } from "./hosts.ts";
import type { Passage } from "./rule.ts";
import { StoredTexts } from "./stored-texts.ts";

/**
 * The built-in tools whose results give addresses. The others show only what a model may have written: a workspace,
 * memories, the history, or a slice of a result that the model chose.
 */
const SOURCES = ["web_fetch", "web_search", "knowledge_search", "load_skill"];

/** A session to read, from a node or else from its newest one. */
interface Visit {
  readonly sessionId: string;
  readonly leafId?: string | undefined;
}

/**
 * Yields what the config and the log hold for a session, then for the session that delegated it and for the tasks that
 * have reported. A task's text and its answer are a model's words, so an address in them is looked up where it came from.
 */
export async function* passagesOf(context: ToolContext): AsyncGenerator<Passage> {
  const { sessionId } = context.address;
  yield await configured(context.agent);
  const visits = new Map<string, Visit>([[sessionId, { sessionId }]]);
  const alsoVisit = (next: Visit) => visits.has(next.sessionId) || visits.set(next.sessionId, next);
  const stored = new StoredTexts();
  for (const visit of visits.values()) yield* sessionPassages(context, visit, stored, alsoVisit);
}

async function configured(agent: Agent): Promise<Passage> {
  return { kind: "source", text: `${agent.prompt}\n${await instructionsOf(agent, () => {})}` };
}

async function* sessionPassages(
  own: ToolContext,
  { sessionId, leafId }: Visit,
  stored: StoredTexts,
  alsoVisit: (visit: Visit) => unknown,
): AsyncGenerator<Passage> {
  const { config } = own;
  const context = { ...own, address: { ...own.address, sessionId } };
  // Another session's agent is named only by its first event, which is read last.
  const agents = sessionId === own.address.sessionId ? [own.agent] : Object.values(config.agents);
  const callerTools = new Set<string>();
  const isExternal = ({ name }: ToolCall) => callerTools.has(name) || name.includes("__");
  /** A result that was paged gives the addresses in all of its pages, unless the model itself supplied their id. */
  async function fullText(shown: string, call: ToolCall): Promise<{ text: string; id?: string }> {
    const whole = await stored.whole(shown, context);
    return whole && !call.arguments.includes(whole.id) ? whole : { text: shown };
  }
  /** The results whose calls, which say what tool they are from, have not been read yet. */
  let results: { result: ToolResult; sequence: number }[] = [];

  for await (const { kind, sequence, isOnBranch } of eventsBackwards(context, leafId)) {
    if (kind.$case === "toolsDeclared") for (const { name } of kind.value.tools) callerTools.add(name);
    else if (kind.$case === "callerAsked") callerTools.add(kind.value.call?.name ?? "");
    else if (kind.$case === "optionsSet") yield { kind: "source", text: kind.value.instructions };
    else if (kind.$case === "taskStarted" && kind.value.parentNodeId) {
      alsoVisit({ sessionId: kind.value.parentId, leafId: kind.value.parentNodeId });
    } else if (kind.$case === "sessionCreated" && sessionId !== own.address.sessionId) {
      const { agent: id, ownAgent } = kind.value;
      if (ownAgent) await own.agents.open();
      const agent = ownAgent ? own.agents.ownNow(own.address.tenant, id)?.settings : config.agents[id];
      if (agent) yield await configured(agent);
    }
    if (kind.$case !== "nodeAdded") continue;

    const node = kind.value;
    const { role, parts = [] } = node.message ?? {};
    if (role === Role.TOOL && isOnBranch) {
      results.push(...resultsOf(parts).flatMap((result) => (result.isError ? [] : { result, sequence })));
    } else if (role === Role.USER) {
      const task = reportedTask(node);
      // An imported history can name any task, but only a real report has the task's id in its message's id.
      if (task && isOnBranch && node.messageId.startsWith(`${task}.`) && !node.sender) alsoVisit({ sessionId: task });
      const text = textsOf(parts).join("\n");
      if (task || isAssignment(node, sessionId)) yield { kind: "model text", text, sequence };
      else if (isOnBranch) {
        yield { kind: "source", text };
        for (const document of await stored.documents(parts, context)) yield { kind: "source", text: document };
      }
    } else if (role === Role.ASSISTANT) {
      const calls = callsOf(parts);
      for (const { result, sequence } of isOnBranch ? results : []) {
        const [call, twin] = calls.filter(({ id }) => id === result.callId);
        if (!call || twin || matchesTool(config.tools.ignoreLinksFrom, call.name)) continue;
        const shown = textOf(result.parts);
        if (isExternal(call)) {
          yield { kind: "external result", ...(await fullText(shown, call)), sequence };
          for (const text of await stored.documents(result.parts, context))
            yield { kind: "external result", text, sequence };
        } else if (SOURCES.includes(call.name)) yield sourceOf(call, (await fullText(shown, call)).text, agents);
        else if (call.name === TASK_TOOLS.check) {
          const task = taskDescribedIn(shown);
          if (task) alsoVisit({ sessionId: task });
        }
      }
      if (isOnBranch) results = [];
      // What the model wrote on another branch may still be stored by an external tool.
      for (const call of calls) {
        if (isExternal(call)) yield { kind: "external input", text: call.arguments, sequence };
        else if (!SOURCES.includes(call.name)) yield { kind: "model text", text: call.arguments, sequence };
      }
      yield { kind: "model text", text: textOf(parts), sequence };
    }
  }
}

/** Whether a delegating model wrote this message. One that a person gives a task has a sender. */
function isAssignment({ sender }: Node, sessionId: string): boolean {
  return !sender && isTaskId(sessionId);
}

/** @param agents Those that may have made the call. */
function sourceOf(call: ToolCall, text: string, agents: readonly Agent[]): Passage {
  if (call.name === "web_search") return { kind: "source", text: addressLines(text), input: call.arguments };
  if (call.name !== "web_fetch") return { kind: "source", text, input: call.arguments };
  const url = URL.parse(String(parseArguments(call)?.url));
  const pageUrl = /^\[From (\S+)\]\n/.exec(text)?.[1] ?? url?.href ?? "";
  // Only on a listed host is a page's address the model's own text, which the page may repeat.
  if (url && !agents.some((agent) => isOnListedHost(url, agent))) return { kind: "source", text, pageUrl };
  return { kind: "source", text, pageUrl, input: url ? url.pathname + url.search : call.arguments };
}
