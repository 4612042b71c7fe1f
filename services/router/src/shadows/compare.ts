import { candidateOf } from "@turnpike/contracts/candidates";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { Judge } from "@turnpike/contracts/plan";
import { withoutRecall } from "@turnpike/contracts/recall";
import { type Pair, PairVerdict, type Sample } from "@turnpike/contracts/shadow";
import type { ShadowJob } from "@turnpike/contracts/shadow_job";
import type { Address } from "@turnpike/nats";
import { armOf, visibleParts } from "@turnpike/shadows/job";
import { costOf } from "../cost.ts";
import type { Judges } from "../judge/judge.ts";
import { answerShadow, type ShadowAnswer } from "./answer.ts";
import type { ShadowModels } from "./models.ts";
import { boundedPair } from "./pair.ts";

interface Dependencies {
  readonly models: ShadowModels;
  readonly judges: Judges;
  isErased(): Promise<boolean>;
  readonly signal: AbortSignal;
}

export interface Outcome {
  readonly sample: Sample;
  /** Only with a verdict on two answers, for a plan that stores content. */
  readonly pair?: Pair | undefined;
}

/** Lets the other group answer a sampled step, and has the two answers judged. */
export async function compare(
  { models, judges, isErased, signal }: Dependencies,
  address: Address,
  job: ShadowJob,
  drawn: Sample,
): Promise<Outcome> {
  const origin = CallOrigin.create({ ...job.origin, purpose: "shadow" });
  const judge = job.judge ?? Judge.create();
  // A shadow that cannot be judged is not worth paying for.
  if (judge.model && (await models.lacksPrice(candidateOf(judge.model, ""), { address, origin }))) {
    return { sample: { ...drawn, missing: "no_price", costUsd: 0 } };
  }
  const shadow = await answerShadow(models, { address, origin }, job, signal);
  if (shadow.kind !== "answered") {
    return { sample: { ...drawn, ...withoutAnswer(drawn, shadow), costUsd: costOf(shadow.attempts) } };
  }
  const group = drawn.liveGroup === "regular" ? "primary" : "regular";
  const answered = { ...drawn, [group]: armOf(shadow.answer) };
  if (await isErased()) return { sample: { ...answered, missing: "erased", costUsd: costOf(shadow.attempts) } };

  const answers = { regular: job.liveAnswer, primary: job.liveAnswer, [group]: visibleParts(shadow.answer.message) };
  const { verdict, missing, attempts, messages } = await judges.judgePair({
    ...{ address, origin, signal, ...answers },
    ...{ judge, messages: job.messages, tools: job.tools },
    servedModels: [answered.regular?.servedModel, answered.primary?.servedModel],
  });
  const sample = { ...answered, verdict, missing, costUsd: costOf([...shadow.attempts, ...attempts]) };
  // The pair is kept, and a memory that is forgotten must leave no copy in it.
  const pair = { sampleId: sample.id, messages: withoutRecall(messages), ...answers, prompt: job.prompt };
  return { sample, pair: verdict && !job.omitsContent ? boundedPair(pair) : undefined };
}

/** What it means for a sample that its shadow has no answer: what that would have meant for a caller. */
function withoutAnswer({ liveGroup, regular, primary }: Sample, shadow: ShadowAnswer): Partial<Sample> {
  if (shadow.kind === "missing") return { missing: shadow.cause };
  // Nothing stands behind the primary group, so there is nothing to hold the regular group's answer against.
  if (liveGroup === "regular") return { missing: "primary_failed" };
  if (shadow.kind === "oversized") return { verdict: PairVerdict.create({ winner: "primary", method: "oversized" }) };
  // The caller would have got primary's answer, at primary's price.
  const verdict = PairVerdict.create({ winner: "tie", method: "failed_over" });
  return { verdict, regular: regular && { ...regular, costUsd: primary?.costUsd } };
}
