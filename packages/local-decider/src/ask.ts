import { DecisionRequest } from "@turnpike/contracts/decision";
import { assess } from "./assessment.ts";
import type { DeciderModel } from "./learning/model.ts";
import { read } from "./reading.ts";
import { simplicity } from "./simplicity.ts";
import { excerptOfParts } from "./text.ts";

/** Each from 0 to 1. */
interface LocalAnswers {
  pSimple: number;
  /** How well the last stage went. Absent when there is none, or when it ended for reasons outside the model. */
  score?: number;
  /** The probability that the last stage's problem still applies. Present whenever `score` is. */
  relevance?: number;
}

/** Answers a decider's three questions without I/O, reading a bounded part of the request however large it is. */
export function askLocal(request: DecisionRequest, model?: DeciderModel): LocalAnswers {
  const message = read(excerptOfParts(request.latestUser));
  return { pSimple: simplicity(request, message, model), ...assess(request, message) };
}

/** P(simple) of a prompt that opens a session. */
export function scorePrompt(prompt: string, model?: DeciderModel): number {
  const latestUser = [{ kind: { $case: "text" as const, value: prompt } }];
  return askLocal(DecisionRequest.fromPartial({ latestUser }), model).pSimple;
}
