import { checkAnswer } from "@turnpike/answer-schema";
import { describeError } from "@turnpike/contracts/error";
import { textOf, textPart } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/nats";
import { checkCall, isFinalAnswer, type ModelResult, originOf, type Policy } from "@turnpike/session";
import type { Runner } from "./runner.ts";

/** Checks a step's result against its turn's schema, if it is the final answer. An answer that passes is only its JSON. */
export async function checkAgainstSchema(
  tenant: string,
  state: SessionState,
  policy: Policy,
  result: ModelResult,
): Promise<ModelResult> {
  const { turn } = state;
  if (!turn?.options?.schema || !result.ok || !isFinalAnswer(turn, policy, result)) return result;
  const { message, finish } = result;
  if (finish === "length") return { ...result, mismatch: "the output limit cut it short" };
  if (finish === "refusal") return { ...result, mismatch: "the model refused to answer" };
  const text = textOf(message.parts);
  const owner = { tenant, key: originOf(state, "step").key };
  const checked = await checkAnswer(owner, turn.options.schema, text).catch((error: unknown) => {
    return {
      code: "answer_unchecked",
      message: `The answer could not be checked against its schema: ${describeError(error)}`,
    };
  });
  if ("code" in checked) return { ok: false, attempts: result.attempts, failure: checked };
  if ("problem" in checked) return { ...result, mismatch: checked.problem };
  if (checked.json === text) return result;
  const others = message.parts.filter(({ kind }) => kind?.$case !== "text" && kind?.$case !== "refusal");
  return { ...result, message: { ...message, parts: [...others, textPart(checked.json)] } };
}

/** Asks the model of the running check. The session reads the verdict from its reply. */
export async function callGrader(
  { inference, policies }: Runner,
  address: Address,
  state: SessionState,
  signal: AbortSignal,
): Promise<ModelResult> {
  const call = checkCall(state, await policies.get(address.tenant, state));
  if ("code" in call) return { ok: false, attempts: [], failure: call };
  return inference.call({ ...call, address, origin: originOf(state, "check"), signal });
}
