import { agentDefaults } from "@turnpike/config";
import { isMedia, textOf } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/log";
import { callAwaiting, type Input } from "@turnpike/session";
import { firstPage } from "@turnpike/tools";
import type { Runner } from "./runner.ts";

/** Pages a result that a caller has submitted, as tool-executor does its own. Any other input passes as it is. */
export async function paged(runner: Runner, address: Address, state: SessionState, input: Input): Promise<Input> {
  if (input.type !== "Admit" || input.message.action?.$case !== "result") return input;
  const outcome = input.message.action.value;
  const { result } = outcome;
  const agent = runner.config().agents[state.info?.agent ?? ""] ?? agentDefaults;
  const text = textOf(result?.parts);
  if (!result || text.length <= agent.tools.maxResultChars || !callAwaiting(state, outcome)) return input;
  const parts = [await firstPage(text, { agent, bus: runner.bus, address }), ...result.parts.filter(isMedia)];
  const value = { ...outcome, result: { ...result, parts } };
  return { ...input, message: { ...input.message, action: { $case: "result", value } } };
}
