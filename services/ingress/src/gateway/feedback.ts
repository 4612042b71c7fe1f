import { Status } from "@turnpike/contracts/event";
import type { Feedback } from "@turnpike/contracts/inbound";
import { Outcome } from "@turnpike/contracts/session_service";
import type { Address } from "@turnpike/log";
import { invalid } from "../errors.ts";
import type { GatewayContext } from "./gateway.ts";

/** Undefined unless the session is a gateway session. */
export async function giveFeedback(
  { bus, journals }: GatewayContext,
  address: Address,
  feedback: Feedback,
): Promise<Outcome | undefined> {
  const last = (await bus.log.head(address))?.commit.gateway?.lastStage;
  if (last === undefined) return undefined;
  const stage = feedback.stage || last;
  if (stage === 0 || stage > last) {
    throw invalid(`There is no such stage: this session has had ${last}.`, "unknown_stage");
  }
  await journals.of(address).write((state) => {
    if (stage >= state.ratedStage) Object.assign(state, { ratedStage: stage, rating: feedback.score });
    return [{ kind: { $case: "feedbackGiven", value: { ...feedback, stage } } }];
  });
  const text = `Recorded a score of ${feedback.score} for stage ${stage}.`;
  return Outcome.create({ sessionId: address.sessionId, status: Status.COMPLETED, text });
}
