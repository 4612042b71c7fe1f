import { Status } from "@turnpike/contracts/event";
import type { Feedback } from "@turnpike/contracts/inbound";
import { Outcome } from "@turnpike/contracts/session_service";
import type { Address } from "@turnpike/log";
import { invalid } from "@turnpike/service";
import type { Journal } from "./journal.ts";

/** Records a person's rating, which the session's next decision then reads. */
export async function giveFeedback(
  journal: Journal,
  address: Address,
  feedback: Feedback,
  last: number,
): Promise<Outcome> {
  const stage = feedback.stage || last;
  if (stage === 0 || stage > last) {
    throw invalid(`There is no such stage: this session has had ${last}.`, "unknown_stage");
  }
  await journal.write((state) => {
    if (stage >= state.ratedStage) Object.assign(state, { ratedStage: stage, rating: feedback.score });
    return [{ kind: { $case: "feedbackGiven", value: { ...feedback, stage } } }];
  });
  const text = `Recorded a score of ${feedback.score} for stage ${stage}.`;
  return Outcome.create({ sessionId: address.sessionId, status: Status.COMPLETED, text });
}
