/** The places where a crash is hardest to survive. Tests kill or pause the process at each of them. */
export const FAULT_POINTS = [
  "ingress.before-store",
  "ingress.after-store",
  "router.before-reply",
  "turn-runner.before-commit",
  "turn-runner.after-commit",
  "turn-runner.mid-text",
  "turn-runner.after-model",
  "turn-runner.before-ack",
  "tool-executor.before-run",
  "tool-executor.after-run",
  "tool-executor.before-ack",
  "tool-executor.before-reply",
  "compaction.after-model",
  "compaction.before-ack",
  "projector.before-commit",
  "projector.after-commit",
] as const;

/** This point is reached only when a reply is sent to a chat. */
type ReplyFaultPoint = "ingress.after-receipt";

/** This point is reached only when an answer is checked. */
type CheckFaultPoint = "tool-executor.after-check";

/** This point is reached only when autopilot has a version to publish. */
type AutopilotFaultPoint = "router.before-move";

/** These are reached only when a session is erased. */
type ErasureFaultPoint =
  | "erasure.before-tombstone"
  | "erasure.after-tombstone"
  | "erasure.after-blobs"
  | "erasure.before-shadows"
  | "erasure.before-ack"
  | "user-erasure.after-queueing"
  | "retention.before-push"
  | "retention.after-push"
  | "projector.mid-purge";

/** These are reached only when a shadow is run. */
type ShadowFaultPoint = "shadow.after-judge" | "shadow.after-pair" | "shadow.before-ack";

const [armed, signal = "SIGKILL", visit = "1"] = (process.env.TURNPIKE_FAULT ?? "").split(":");
let visitsLeft = Number(visit);

/** With `TURNPIKE_FAULT=<point>:<signal>:<n>`, the process sends itself the signal on its nth visit to the point. */
export function faultPoint(
  point:
    | (typeof FAULT_POINTS)[number]
    | AutopilotFaultPoint
    | ReplyFaultPoint
    | CheckFaultPoint
    | ErasureFaultPoint
    | ShadowFaultPoint,
): void {
  if (point === armed && --visitsLeft === 0) process.kill(process.pid, signal);
}
