import type { Attempt } from "@turnpike/contracts/attempt";
import type { Recorder } from "./recorder.ts";

/** Records what a model call cost, once, even if nobody wants its answer any more. */
export function recordAttempts(recorder: Recorder, epoch: number, attempts: Attempt[]): void {
  const awaited = recorder.state.unrecorded.find((call) => call.epoch === epoch);
  if (awaited) recorder.record("modelCalled", { ...awaited, attempts });
}
