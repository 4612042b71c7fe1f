export {
  DEFAULT_TOLERANCE,
  type Grade,
  gradeByChecks,
  gradeOfFailure,
  isFailedByBoth,
  OUTCOMES,
  pairCandidates,
} from "./comparison.ts";
export { unmetExpectation } from "./expectations.ts";
export { shortened } from "./shortened.ts";
export { type Step, stepsOf } from "./steps.ts";
export type { Runs } from "./store/runs.ts";
export { type EncodedCase, type Sets, total } from "./store/sets.ts";
export { type EvalStore, openEvalStore, recordsOf } from "./store/store.ts";
export { type CaseEntry, isToken } from "./store/subjects.ts";
