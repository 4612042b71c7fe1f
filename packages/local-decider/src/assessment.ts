import type { DecisionRequest, Stage, TurnDigest } from "@turnpike/contracts/decision";
import { has, type Reading, read, terms } from "./reading.ts";
import { rejects } from "./rejection.ts";
import { dependence } from "./simplicity.ts";
import { clamp } from "./statistics.ts";
import { excerptOfParts } from "./text.ts";

/** The score of a stage in which nothing went wrong, but which the user has not praised. */
const UNEVENTFUL = 0.9;
const MISSED = 0.15;
const USUAL_STEPS = 10;
const LOOP_REPEATS = 3;
const RECENT = 8;

/**
 * Rates how well the last stage went, and whether its problem applies to the new message. The result is empty if the
 * stage cannot be rated.
 */
export function assess(request: DecisionRequest, message: Reading): { score?: number; relevance?: number } {
  const { lastStage: stage, lastStageTurns: turns } = request;
  if (!stage) return {};
  const asked = read(excerptOfParts(turns.at(-1)?.user ?? []));
  // If a stage ends in the middle of a turn, the next decision sees the same user message, which is not a reply.
  const sameMessage = asked.text === message.text;
  const replied = !sameMessage || stage.status === "completed";
  const score = scoreOf(stage, turns, replied ? message : undefined);
  if (score === undefined) return {};
  return { score, relevance: sameMessage ? 1 : relevanceOf(message, asked, turns) };
}

function scoreOf(stage: Stage, turns: readonly TurnDigest[], reply?: Reading): number | undefined {
  const { status, feedback } = stage;
  const conduct = conductOf(stage, turns);
  if (status === "failed") {
    // A failure is usually a provider outage, so even negative feedback is not about the model. Score the stage only if
    // the model was looping, which is the model's own fault.
    const looped = stage.repeatedToolCalls >= LOOP_REPEATS && conduct < 0.5;
    return looped ? (feedback ?? conduct) : undefined;
  }
  if (feedback !== undefined) return clamp(feedback, 0, 1);
  if (status === "stuck") return Math.min(MISSED, conduct);
  if (reply && rejects(reply) && (status === "completed" || answeredSteps(stage) > 0)) return Math.min(MISSED, conduct);
  if (status === "interrupted") return undefined;
  // An unfinished stage can show that the model did badly, but not that it did well.
  if (status !== "completed") return conduct < 0.5 ? conduct : undefined;
  // Thanks may be mere politeness, so they add little and do not make up for failed tool calls.
  return reply && has(reply, "praise") ? Math.min(1, conduct + 0.1) : conduct;
}

/** Counts the steps that a model answered. A call that no provider answered says nothing about the model. */
function answeredSteps({ steps, failedSteps }: Stage): number {
  return steps - failedSteps;
}

/** Scores a stage by its failed tool calls, repeated calls and number of steps. Recovering from a failure is normal. */
function conductOf(stage: Stage, turns: readonly TurnDigest[]): number {
  const calls = Math.max(1, stage.toolCalls, stage.failedToolCalls, stage.repeatedToolCalls);
  const failing = 0.5 * (stage.failedToolCalls / calls) + (endedOnFailure(turns) ? 0.2 : 0);
  const looping = 0.6 * (stage.repeatedToolCalls / calls) * Math.min(1, stage.repeatedToolCalls / LOOP_REPEATS);
  const wandering = clamp(0.1 * Math.log2(answeredSteps(stage) / USUAL_STEPS), 0, 0.25);
  return Math.max(0, UNEVENTFUL - failing - looping - wandering);
}

function endedOnFailure(turns: readonly TurnDigest[]): boolean {
  const parts = (turns.at(-1)?.steps.slice(-RECENT) ?? []).flatMap((step) => step.parts.slice(-RECENT));
  const last = parts.findLast(({ kind }) => kind?.$case === "tool")?.kind;
  return last?.$case === "tool" && last.value.status === "failed";
}

function relevanceOf(message: Reading, asked: Reading, turns: readonly TurnDigest[]): number {
  if (has(message, "newTopic")) return 0.1;
  const leans = dependence(message);
  if (leans === "small talk") return 0.1;
  if (leans === "total" || rejects(message)) return 0.95;
  if (leans === "partial") return 0.8;
  // Without the text of the stage's request, there is no evidence that its problem no longer applies.
  if (asked.words.length === 0) return 0.5;

  const answer = read(excerptOfParts(turns.at(-1)?.steps.at(-1)?.parts ?? []));
  const [inRequest, inAnswer, now] = [terms(asked), terms(answer), terms(message)];
  let shared = 0;
  for (const term of now) shared += inRequest.has(term) ? 1 : inAnswer.has(term) ? 0.5 : 0;
  const overlap = shared / Math.max(1, Math.min(now.size, Math.max(inRequest.size, RECENT)));
  return Math.min(0.95, 0.15 + 1.5 * overlap + (has(message, "reference", "resume") ? 0.2 : 0));
}
