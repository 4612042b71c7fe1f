import type { Candidate } from "../gen/turnpike/v1/attempt.ts";
import { TurnpikeError } from "./error.ts";

/** Parses an already validated "provider/model". The model's name may hold further slashes. */
export function candidateOf(name: string, group = "", reasoning = ""): Candidate {
  const slash = name.indexOf("/");
  return { provider: name.slice(0, slash), model: name.slice(slash + 1), reasoning, group };
}

/** As `candidateOf`, but refuses text of any other form. */
export function parseCandidate(text: string): Candidate {
  const candidate = candidateOf(text);
  if (text.includes("/") && candidate.provider && candidate.model) return candidate;
  throw new TurnpikeError("invalid", "invalid_model", `"${text}" is not of the form "provider/model".`);
}

/** Formats a candidate as "provider/model". Returns "" if there is no candidate. */
export function modelName(candidate: Candidate | undefined): string {
  return candidate ? `${candidate.provider}/${candidate.model}` : "";
}

/** Formats a candidate for display, as "provider/model (reasoning)". */
export function describeCandidate(candidate: Candidate | undefined): string {
  return candidate?.reasoning ? `${modelName(candidate)} (${candidate.reasoning})` : modelName(candidate);
}

/** Whether both would make the same call, whatever their groups. */
export function sameModel(one: Candidate | undefined, other: Candidate | undefined): boolean {
  return one?.model === other?.model && one?.provider === other?.provider && one?.reasoning === other?.reasoning;
}

export function sameCandidate(one: Candidate | undefined, other: Candidate | undefined): boolean {
  return sameModel(one, other) && one?.group === other?.group;
}
