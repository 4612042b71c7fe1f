import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { RELEASES } from "./src/release.ts";

/** The records that outlive a process and name their format. */
const STORED = [
  "Commit",
  "InboxItem",
  "UserName",
  "KeyEvent",
  "PlanEvent",
  "AgentEvent",
  "AuditEntry",
  "MemoryEvent",
  "Pairing",
  "UploadedDocument",
  "PassageVectors",
  "EvalRecord",
  "ContentPiece",
  "PersonRecord",
];

/** Fields that only a record of a higher format has. `formatOf` in the event store must agree. */
const RAISE_THE_FORMAT = [
  "Commit.id",
  // A session with a draft is always one with the tenant's own agent.
  ...["SessionInfo.own_agent", "SessionInfo.draft"],
  "Commit.ledger",
  "Commit.shadow",
  ...["ApiKey.limits", "ApiKey.person"],
  ...["Event.message_held", "Event.attachments_read", "Event.message_released"],
  ...["InboxItem.attachments_read", "Say.attachments"],
  ...["request_ended", "tools_used", "stage_reopened", "stage_restored", "checkpoint_taken", "response_stored"].map(
    (name) => `Event.${name}`,
  ),
  ...["Event.session_labelled", "Event.options_set", "Event.answer_rejected", "Event.schema_refused"],
  ...["Say.options", "Say.labels", "Say.results", "Say.history", "Waiting.options"],
  ...["Say.last_copied_id", "Say.after_node_id", "Say.join_only", "InboxItem.caller_answered"],
  ...["CallerTools.batched", "CallerTool.strict"],
  "Inbound.labels",
  ...["format", "name", "issuer", "subject", "full_name", "email", "groups", "tenant", "group_limits"]
    .concat("own_limits", "own_limits_tenant", "blocked", "last_sign_in_ms", "sign_ins")
    .map((name) => `PersonRecord.${name}`),
  // An assignment that has it raises the format, and so does the `session_labelled` beside it in the log.
  "Task.labels",
  // It follows `options_set` in its session.
  "StepStarted.structured",
  ...["Event.check_requested", "Event.answer_checked", "StepStarted.checked"],
  // They follow `check_requested` or `answer_checked` in their session.
  ...["TurnFinished.acceptance", "ToolOutcome.passed"],
];

/** Fields that the released replicas may skip without acting wrongly. */
const SAFE_TO_SKIP = [
  // An older replica does not follow agents' versions, and runs each turn on its config file's agent.
  ...["format", "agent", "published", "draft_saved", "draft_discarded", "retired"].map((name) => `AgentEvent.${name}`),
  ...["TurnStarted.agent_ref", "SavedDraft.own_plans"],
  // An older replica does not read the streams that hold them.
  ...["format", "set", "eval_case", "run", "result", "key"].map((name) => `EvalRecord.${name}`),
  ...["UploadedDocument.format", "UploadedDocument.name", "UploadedDocument.markdown"],
  ...["PassageVectors.format", "PassageVectors.vectors"],
  // They only say who a call is charged to.
  ...["Sender.is_key", "Sender.channel", "SideQuestionAsked.sender", "Task.delegated_by", "TaskScope.origin"],
  "MessageAdmitted.payer",
  // An older replica finishes an erasure by listing what is left.
  "SessionErased.contents",
  // An older replica runs a retry as a new turn, as it always has.
  ...["Inbound.request", "MessageAdmitted.request", "MessageRepeated.message_id", "MessageRepeated.request"],
  ...["Event.caller_left", "Event.caller_answered"],
  // An older replica stops no replies, so it does not need to know whose they are.
  "Place.sender_id",
  // They only change the words in which a caller or a chat is told how a turn ended.
  ...["Failure.summary", "Node.declined"],
  // An older replica takes no samples, and uses the threshold that autopilot has published like any other.
  ...["Plan.shadow", "Plan.autopilot", "PlanVersion.move", "PlanVersion.tuned_from"],
  // They only explain a decision.
  ...["Decision.cache", "Assessment.source"],
  // An older replica does not count the prompt cache.
  ...["Decision.cache_account", "Stage.cache_account", "Attempt.cache_account", "Attempt.baseline"],
  "Attempt.hour_write_tokens",
  // An older replica reports savings at standard prices.
  "Attempt.service_tier",
  // An older replica tells a parent of a task's result without it.
  "Task.acceptance",
  // An older replica has no users to export or erase.
  ...["Memory.agent", "Memory.user", "UserName.format", "UserName.user"],
  // It is on a subject that no older replica folds.
  "MemoryEvent.latest_session",
  // An older replica shows the model no recalled memories.
  "Node.recall",
  // An older replica lets every key of a tenant reach all its sessions and plans, as it always has.
  ...["SessionInfo.owner", "SessionInfo.is_private", "SessionErased.owner", "Inbound.is_confined", "Inbound.plans"],
  // An older replica shows the model no times.
  "Node.utc_offset_minutes",
  // They only say more about what an admin did.
  ...["AuditEntry.role", "AuditEntry.limits"],
  // An older replica rebuilds no requests.
  ...["ModelCalled.request", "ContentPiece.format", "ContentPiece.pieces", "ContentPiece.data"],
  // A stage is stored only in a gateway session.
  ...["Stage.failed_steps", "Stage.failures_in_row"],
];

/** Each field that a stored record can hold, as "Message.field". It does not look inside those that `isKnown` refuses. */
function fieldsIn(file, isKnown = () => true) {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(file)));
  const messages = new Set(STORED.flatMap((name) => registry.getMessage(`turnpike.v1.${name}`) ?? []));
  const fields = [];
  for (const message of messages) {
    for (const field of message.fields) {
      fields.push(`${message.name}.${field.name}`);
      if (field.message && isKnown(fields.at(-1))) messages.add(field.message);
    }
  }
  return fields;
}

test("each stored field that no release knows either raises the format or is safe to skip", () => {
  const released = new Set(globSync(join(RELEASES, "*.binpb")).flatMap((file) => fieldsIn(file)));
  const descriptor = fileURLToPath(import.meta.resolve("@turnpike/contracts/descriptor.binpb"));
  const added = fieldsIn(descriptor, (field) => released.has(field)).filter((field) => !released.has(field));
  expect(added.sort()).toEqual([...RAISE_THE_FORMAT, ...SAFE_TO_SKIP].sort());
});
