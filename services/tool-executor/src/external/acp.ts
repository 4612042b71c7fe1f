import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionModeState,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import type { Program } from "./program.ts";

/** The modes in which Claude Code and Codex ask for permission before acting. Neither starts in such a mode. */
const ASKING_MODES = ["default", "read-only"];
const CANCEL_TIMEOUT_MS = 1000;
const LONGEST_ANSWER = 1_000_000;

export interface AcpPrompt {
  readonly text: string;
  /** The id of the agent's own session to continue. It is empty to start a new one. */
  readonly sessionId: string;
  readonly mode: string | undefined;
  readonly signal: AbortSignal;
  onSession(sessionId: string): Promise<void>;
  isAllowed(name: string, details: object): Promise<boolean>;
}

/** Runs one turn with an ACP agent, and resolves with what the agent says after its last tool call. */
export function runAcpTurn({ stream, cwd }: Program, prompt: AcpPrompt): Promise<string> {
  const { signal } = prompt;
  const calls = new Map<string, ToolCallUpdate>();
  let answer = "";

  async function permit({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    // A permission request may omit details that an earlier update of the same call gave.
    const { name, kind, title, rawInput } = { ...calls.get(toolCall.toolCallId), ...toolCall };
    const allowed = await prompt.isAllowed(name ?? kind ?? "other", { title, input: rawInput });
    // One approval is for one call, so "always" is never chosen.
    const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
    return {
      outcome:
        option && !signal.aborted ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
    };
  }

  async function run(agent: ClientContext): Promise<string> {
    const sessionId = await openSession(agent, cwd, prompt);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => void agent.notify("session/cancel", { sessionId }).catch(() => {}));
    // Discard the text received so far, because loading a session replays its history.
    answer = "";
    const { stopReason } = await agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text: prompt.text }],
    });
    if (stopReason !== "end_turn") throw new Error(`It stopped early (${stopReason}). ${answer}`.trim());
    return answer;
  }

  return client({ name: "turnpike" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
        if (answer.length < LONGEST_ANSWER) answer += update.content.text;
      } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
        if (update.sessionUpdate === "tool_call") answer = "";
        if (update.status === "completed" || update.status === "failed") calls.delete(update.toolCallId);
        else calls.set(update.toolCallId, { ...calls.get(update.toolCallId), ...update });
      }
    })
    .onRequest("session/request_permission", ({ params }) => permit(params))
    .connectWith(stream, (agent) => Promise.race([run(agent), ignored(signal)]));
}

async function openSession(agent: ClientContext, cwd: string, prompt: AcpPrompt): Promise<string> {
  const { protocolVersion, agentCapabilities } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`It speaks ACP ${protocolVersion}, not ${PROTOCOL_VERSION}.`);
  let { sessionId } = prompt;
  let modes: SessionModeState | null | undefined;
  if (sessionId) {
    if (!agentCapabilities?.loadSession) throw new Error("It cannot load an earlier session. Submit a new task.");
    modes = (await agent.request("session/load", { sessionId, cwd, mcpServers: [] }))?.modes;
  } else {
    ({ sessionId, modes } = await agent.request("session/new", { cwd, mcpServers: [] }));
    await prompt.onSession(sessionId);
  }
  const offered = modes?.availableModes.map(({ id }) => id) ?? [];
  const modeId = prompt.mode ?? ASKING_MODES.find((id) => offered.includes(id));
  if (modeId && !offered.includes(modeId))
    throw new Error(`It has no mode "${modeId}". Its modes: ${offered.join(", ") || "none"}.`);
  if (modeId) await agent.request("session/set_mode", { sessionId, modeId });
  return sessionId;
}

/** Rejects a short time after the signal aborts, in case the agent ignores the cancellation. */
async function ignored(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, "abort");
  await sleep(CANCEL_TIMEOUT_MS, undefined, { ref: false });
  throw signal.reason;
}
