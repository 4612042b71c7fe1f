import { checkAnswer } from "@turnpike/answer-schema";
import type { Attempt, Candidate } from "@turnpike/contracts/attempt";
import { callsOf, textOf, textPart } from "@turnpike/contracts/parts";
import type { ShadowJob } from "@turnpike/contracts/shadow_job";
import type { ModelCallContext } from "@turnpike/inference";
import type { CallResult } from "@turnpike/providers";
import { requestOf } from "@turnpike/shadows/job";
import { usesProviderTool } from "@turnpike/shadows/provider-tools";
import { NoVerdict, noVerdictAfter, outlastingOutages } from "../judge/no-verdict.ts";
import type { ShadowModels } from "./models.ts";

type Answer = CallResult & { ok: true };

export type ShadowAnswer = { readonly attempts: Attempt[] } & (
  | { readonly kind: "answered"; readonly answer: Answer }
  /** The live path would have moved on to the next group, because no candidate of this one can serve the request. */
  | { readonly kind: "unable" }
  /** The answer ran far past its output limit, which would have broken off a live stream. */
  | { readonly kind: "oversized" }
  | { readonly kind: "missing"; readonly cause: string }
);

/**
 * Gets the other group's answer. It goes on to the group's next candidate only if the request is beyond a model, as the
 * live path always would. After an outage it does not, because the answer would then not be the group's usual one.
 */
export async function answerShadow(
  models: ShadowModels,
  { address, origin }: ModelCallContext,
  job: ShadowJob,
  signal: AbortSignal,
): Promise<ShadowAnswer> {
  const request = requestOf(job);
  const attempts: Attempt[] = [];
  const call = { address, origin, request, signal, hasPassedHooks: true, maxRetryWaitMs: 0 };

  /** Undefined if the request is beyond the model. */
  async function ask(candidate: Candidate): Promise<Answer | "oversized" | undefined> {
    const result = await models.call({ ...call, candidates: [candidate] });
    attempts.push(...result.attempts);
    if (result.ok) return result;
    const { code } = result.failure;
    if (code === "oversized") return code;
    if (code === "overflow" || code === "ineligible" || code === "bad_answer") return undefined;
    if (code === "bad_request" && !job.clientProtocol) return undefined;
    throw noVerdictAfter(result, code === "bad_request" ? "shadow_refused" : "shadow_unavailable");
  }

  for (const candidate of job.candidates) {
    const obstacle = await models.obstacleTo(candidate, call);
    if (obstacle) return { attempts, kind: "missing", cause: obstacle };
    if (job.providerTools.length > 0 && !models.speaks(candidate, job.clientProtocol)) continue;
    const result = await outlastingOutages(() => ask(candidate), signal).catch((error: unknown) => {
      if (error instanceof NoVerdict) return error;
      throw error;
    });
    if (!result) continue;
    if (result === "oversized") return { attempts, kind: result };
    if (result instanceof NoVerdict) return { attempts, kind: "missing", cause: result.missing };
    if (usesProviderTool(result, job.providerTools)) return { attempts, kind: "missing", cause: "provider_feature" };
    const answer = await heldToSchema({ tenant: address.tenant, key: origin.key }, job.answerSchema, result);
    return answer ? { attempts, kind: "answered", answer } : { attempts, kind: "unable" };
  }
  return { attempts, kind: "unable" };
}

/** The answer as a hosted turn would give it, or undefined if that turn would reject it. */
async function heldToSchema(owner: { tenant: string; key: string }, schema: string, answer: Answer) {
  const { message, finish } = answer;
  if (!schema || callsOf(message.parts).length > 0) return answer;
  const checked = finish === "stop" && (await checkAnswer(owner, schema, textOf(message.parts)));
  if (!checked || "problem" in checked) return undefined;
  return { ...answer, message: { ...message, parts: [textPart(checked.json)] } };
}
