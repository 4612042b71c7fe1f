import type { DecisionRequest } from "@turnpike/contracts/decision";
import { type DeciderModel, predict } from "./learning/model.ts";
import { has, type Reading, read, size, substance } from "./reading.ts";
import { rejects } from "./rejection.ts";
import { ruleLogOdds } from "./rules.ts";
import { sigmoid } from "./statistics.ts";
import { excerptOfParts } from "./text.ts";

/** P(simple) for work of which nothing is known. It is below every trust preset but the one that trusts everything. */
const UNKNOWN = 0.3;
/** The most words of substance in a short follow-up. A longer message describes its work by itself. */
const SHORT = 8;
const MAX_TURNS_BACK = 8;
/** A decision stops reading earlier messages once it has read this many characters of them. */
const MAX_HISTORY_CHARS = 300;

/** P(simple) of the work that the newest message asks for or continues. */
export function simplicity(request: DecisionRequest, message: Reading, model?: DeciderModel): number {
  const own = () => estimate(message, model);
  switch (dependence(message)) {
    case "none":
    case "small talk":
      return own();
    case "partial":
      return Math.min(own(), earlierWork(request, model) ?? 1);
    case "total":
      return earlierWork(request, model) ?? (has(message, "resume") || message.words.length === 0 ? UNKNOWN : own());
  }
}

function estimate(message: Reading, model?: DeciderModel): number {
  return model ? predict(model, message) : sigmoid(ruleLogOdds(message));
}

/** Classifies how much a message depends on earlier messages to say what the work is. */
export function dependence(message: Reading): "none" | "small talk" | "partial" | "total" {
  if (message.words.length === 0) return "total";
  const said = size(substance(message));
  if (said === 0) {
    if (has(message, "resume") || rejects(message)) return "total";
    return has(message, "greeting", "praise", "newTopic") ? "small talk" : "total";
  }
  if (has(message, "newTopic")) return "none";
  if (rejects(message)) return "partial";
  if (has(message, "smallJob", "textJob", "lookup")) return "none";
  if (said <= 1.5 && has(message, "resume") && !has(message, "greeting")) return "total";
  if (said <= SHORT && has(message, "resume", "reference", "assent")) return "partial";
  // A bare "why?" or "implement" refers to earlier work.
  return said <= 1.5 && has(message, "openWork") ? "partial" : "none";
}

/**
 * Returns the lowest P(simple) among the earlier messages, back to the last self-contained one. If that one is not
 * reached, the P(simple) recorded for the last stage counts too.
 */
function earlierWork(request: DecisionRequest, model?: DeciderModel): number | undefined {
  const turns = [...request.earlierTurns.slice(-MAX_TURNS_BACK), ...request.lastStageTurns.slice(-MAX_TURNS_BACK)];
  const found: number[] = [];
  let charsLeft = MAX_HISTORY_CHARS;
  for (const turn of turns.reverse()) {
    const message = read(excerptOfParts(turn.user));
    const leans = dependence(message);
    if (leans === "none" || leans === "partial") found.push(estimate(message, model));
    if (leans === "none") return Math.min(...found);
    charsLeft -= message.text.length;
    if (charsLeft <= 0) break;
  }
  const recorded = request.lastStage?.decision?.pSimple;
  if (recorded !== undefined) found.push(recorded);
  return found.length > 0 ? Math.min(...found) : undefined;
}
