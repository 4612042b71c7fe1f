import type { Attempt } from "@turnpike/contracts/attempt";
import type { RequestRecord } from "@turnpike/contracts/request_record";
import type { Recorder } from "./recorder.ts";

/** Records what a model call cost, once, even if nobody wants its answer any more. */
export function recordAttempts(recorder: Recorder, epoch: number, attempts: Attempt[], request?: RequestRecord): void {
  const awaited = recorder.state.unrecorded.find((call) => call.epoch === epoch);
  if (awaited) recorder.record("modelCalled", { ...awaited, attempts, ...(request && { request }) });
}
