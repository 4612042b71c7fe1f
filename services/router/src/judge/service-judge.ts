import { TurnpikeError } from "@turnpike/contracts/error";
import { Hooks, isDenial } from "@turnpike/hooks";
import { PostError } from "@turnpike/http/post";
import { judgeCredentials } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Agent } from "undici";
import { DeciderFailure } from "../deciders/failure.ts";
import { post } from "../deciders/post.ts";
import { NoVerdict } from "./no-verdict.ts";
import type { Opinion, Question } from "./question.ts";
import { readServiceReply } from "./reply.ts";

const MAX_REQUEST_BYTES = 1024 * 1024;

/** Asks a team's own service. It has no price, but it sees the conversation, so the `beforeModel` hooks run first. */
export async function askService(context: ServiceContext, connections: Agent, question: Question): Promise<Opinion> {
  const { judge, address, origin, signal } = question;
  const credentials = judgeCredentials(judge, origin.plan, context.config().plans);
  if (!credentials) throw new NoVerdict("judge_failed", `the config has no judge at ${judge.url}`);
  try {
    await context.ledger.requireBudget(address.tenant, origin.key);
    const passed = await new Hooks(context).beforeModel(question, question.messages, signal);
    if (isDenial(passed)) throw new NoVerdict("hook_denied", passed.code);
    const { json, shown } = question.writer.write(passed, MAX_REQUEST_BYTES);
    const choice = readServiceReply(await post(connections, judge.url, credentials, json, signal));
    if (!choice) throw new NoVerdict("judge_malformed", 'its reply is not { "verdict": "a" | "b" | "tie" }');
    return { choice, shown };
  } catch (error) {
    if (error instanceof DeciderFailure) throw noVerdictFrom(error);
    if (error instanceof TurnpikeError && error.code === "budget_spent") throw new NoVerdict(error.code, error.message);
    throw error;
  }
}

/** A service that is busy, failing or out of reach may be back soon. One that refuses the request will not. */
function noVerdictFrom({ cause, message }: DeciderFailure): NoVerdict {
  if (!(cause instanceof PostError) || cause.kind !== "unavailable") return new NoVerdict("judge_failed", message);
  if (cause.status === 429) return new NoVerdict("rate_limited", message, 0);
  return new NoVerdict("judge_failed", message, cause.status === undefined || cause.status >= 500 ? 0 : undefined);
}
