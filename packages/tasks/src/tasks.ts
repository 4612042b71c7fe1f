import { hash, randomUUID } from "node:crypto";
import { crc32 } from "node:zlib";
import { unknownName, type WorkerConfig } from "@turnpike/config";
import { Conversation, type Sender } from "@turnpike/contracts/conversation";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { SessionInfo } from "@turnpike/contracts/event";
import type { Inbound } from "@turnpike/contracts/inbound";
import { Task, TaskState } from "@turnpike/contracts/task";
import type { ContinueTaskRequest, SubmitTaskRequest } from "@turnpike/contracts/task_service";
import { isTaskId } from "@turnpike/contracts/task-id";
import { formatOfInput, ownerOf, type StoredCommit } from "@turnpike/event-store";
import { type Address, isCorruptItem } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { TaskReader } from "./reader.ts";
import { WorkerSlots } from "./slots.ts";

/**
 * Where a task was requested, and by whom. These are set only when the parent session's own agent makes the request.
 */
type AskedAt = Pick<Task, "parentNodeId" | "delegatedBy">;
/** Its `labels` have been checked, and include the parent's. `privateTo` names a sender that reaches only its own tasks. */
type Submission = Omit<SubmitTaskRequest, "user" | "tags"> & Pick<Task, "labels"> & { privateTo?: string | undefined };

/** The gateway session that records the model calls of a task's external agent. */
export function gatewaySessionOf(taskId: string): string {
  return `${taskId}-calls`;
}

/** The id of the message that starts a task's turn in its session. */
export function assignmentIdOf({ turn }: Pick<Task, "turn">): string {
  return `turn-${turn}`;
}

/** The task operations that ingress and turn-runner share. Every method is safe to repeat. */
export class Tasks {
  readonly #context: ServiceContext;
  readonly #reader: TaskReader;
  readonly #slots: WorkerSlots;

  constructor(context: ServiceContext) {
    this.#context = context;
    this.#reader = new TaskReader(context.bus);
    this.#slots = new WorkerSlots(context.bus, this.#reader);
  }

  async submit(tenant: string, request: Submission & AskedAt, sender?: Sender): Promise<Task> {
    const { worker, text, idempotencyKey, parentId, parentNodeId, delegatedBy, labels } = request;
    if (isTaskId(parentId)) {
      throw new TurnpikeError("invalid", "too_deep", "Delegation is one level deep, so a task cannot be a parent.");
    }
    // Two users who choose the same idempotency key must not share a task. A parent already has only one user.
    const user = labels?.user && !parentId ? [labels.user] : [];
    // Nor must two callers that reach only their own tasks.
    const owner = request.privateTo && !parentId ? [{ owner: request.privateTo }] : [];
    const scope = JSON.stringify([tenant, parentId, idempotencyKey || randomUUID(), ...user, ...owner]);
    const id = `task-${hash("sha256", scope).slice(0, 32)}`;
    const fingerprint = crc32(text, crc32(worker));
    const executor = this.#executorOf(worker);
    const task = Task.create({
      id,
      worker,
      ...executor,
      parentId,
      parentNodeId,
      delegatedBy,
      labels,
      turn: 1,
      fingerprint,
      firstFingerprint: fingerprint,
    });
    return this.#assign(tenant, task, text, sender);
  }

  async continue(
    tenant: string,
    request: ContinueTaskRequest & AskedAt & Pick<Task, "labels">,
    sender?: Sender,
  ): Promise<Task> {
    const last = await this.get(tenant, request.id);
    const { id, turn, text, parentNodeId = last.parentNodeId, delegatedBy, labels } = request;
    if (turn === 0 || turn > last.turn) throw overtaken(last);
    if (turn === last.turn && last.state === TaskState.RUNNING) {
      throw new TurnpikeError("conflict", "task_running", `Task ${id} is still running. Wait for it, or cancel it.`);
    }
    const { agent, outside } = this.#executorOf(last.worker);
    if (agent !== last.agent || outside !== last.outside) {
      const message = `Worker "${last.worker}" now has another executor than task ${id} began with. Submit a new task.`;
      throw new TurnpikeError("conflict", "worker_changed", message);
    }
    const next = {
      ...last,
      parentNodeId,
      delegatedBy,
      labels: labels ? { ...labels, tags: { ...last.labels?.tags, ...labels.tags } } : last.labels,
      turn: turn + 1,
      fingerprint: crc32(text),
      result: "",
      failure: undefined,
      acceptance: undefined,
    };
    return this.#assign(tenant, next, text, sender);
  }

  /** Returns a task, or throws `unknown_task`. If `parentId` is given, other sessions' tasks count as not found. */
  async get(tenant: string, id: string, parentId?: string): Promise<Task> {
    const task = isTaskId(id) ? await this.#reader.read({ tenant, sessionId: id }) : undefined;
    return found(id, parentId === undefined || task?.parentId === parentId ? task : undefined);
  }

  /** Waits for the task's turn to end, and returns the task. If the signal aborts first, returns its current state. */
  async wait(tenant: string, id: string, signal: AbortSignal): Promise<Task> {
    return found(id, isTaskId(id) ? await this.#reader.ended({ tenant, sessionId: id }, signal) : undefined);
  }

  /** Asks a running task to stop. It has not stopped yet when this resolves. */
  async cancel(tenant: string, { id, turn, state }: Task): Promise<void> {
    if (state !== TaskState.RUNNING) return;
    await this.#send(tenant, id, `cancel-${turn}`, { $case: "stop", value: { graceful: false } });
    this.#context.bus.live.notify("runners", { tenant, sessionId: id, cancelled: [] });
  }

  /** The ids of a session's tasks: those that have reported in its commits, and those that are running. */
  async childrenOf({ tenant, sessionId }: Address, commits: readonly StoredCommit[]): Promise<string[]> {
    const events = commits.flatMap(({ commit }) => commit.events);
    const messageIds = events.map(({ kind }) => (kind?.$case === "messageAdmitted" ? kind.value.messageId : ""));
    const reported = new Set(messageIds.map((id) => id.replace(/\.\d+$/, "")).filter(isTaskId));
    const workers = Object.keys(this.#context.config().workers);
    const running = await Promise.all(workers.map((worker) => this.#slots.taskIds(tenant, worker)));
    const ids = [...reported.union(new Set(running.flat()))];
    const parentIds = await Promise.all(
      ids.map(async (id) => {
        try {
          return (await this.#reader.read({ tenant, sessionId: id }))?.parentId;
        } catch (error) {
          if (!isCorruptItem(error)) throw error;
          // A task with an unreadable commit cannot say whose it is, but it reports only to its parent.
          return reported.has(id) ? sessionId : undefined;
        }
      }),
    );
    return ids.filter((_, index) => parentIds[index] === sessionId);
  }

  /** Tells the parent how a turn ended. */
  report(tenant: string, task: Task): Promise<void> {
    return this.#send(tenant, task.parentId, `${task.id}.${task.turn}`, { $case: "report", value: task });
  }

  async #assign(tenant: string, wanted: Task, text: string, sender: Sender | undefined): Promise<Task> {
    if (text.trim() === "") throw new TurnpikeError("invalid", "empty_task", "The task's text is empty.");
    const { maxConcurrent, timeoutMs } = this.#worker(wanted.worker);
    const task = { ...wanted, state: TaskState.RUNNING, deadlineMs: Date.now() + timeoutMs };
    const before = await this.#earlier(tenant, task);
    if (before) return before;
    // Tasks that a model submits count against the limits too. A task's report starts a turn, which could
    // otherwise delegate again without end.
    await this.#context.limits.admit(tenant, task.delegatedBy?.key ?? sender?.id ?? "");
    const slot = await this.#slots.take(tenant, task, maxConcurrent);
    if (slot.fingerprint !== task.fingerprint) throw overtaken(task, task.turn);
    // Since the first check, a concurrent request may have run this turn to its end, and its slot may have been freed.
    const rival = await this.#earlier(tenant, task);
    if (rival) return rival;
    const conversation = Conversation.create({ channel: "task", peerKind: "direct", peerId: task.id });
    const owner = task.parentId ? await ownerOf(this.#context.bus, { tenant, sessionId: task.parentId }) : sender?.id;
    const session = { agent: task.agent, name: task.id, conversation, owner };
    await this.#send(
      tenant,
      task.id,
      assignmentIdOf(task),
      { $case: "assignment", value: { task, text } },
      sender,
      session,
    );
    return task;
  }

  /** Returns the task if this same turn was already assigned. Throws if a different request has taken the turn. */
  async #earlier(tenant: string, { id, turn, fingerprint }: Task): Promise<Task | undefined> {
    const task = await this.#reader.read({ tenant, sessionId: id });
    if (!task || task.turn < turn) return undefined;
    if (turn === 1 ? task.firstFingerprint === fingerprint : task.turn === turn && task.fingerprint === fingerprint)
      return task;
    throw overtaken(task, turn);
  }

  #executorOf(worker: string): Pick<Task, "agent" | "outside"> {
    const { agent } = this.#worker(worker);
    return { agent: agent ?? worker, outside: !agent };
  }

  #worker(name: string): WorkerConfig {
    const { workers } = this.#context.config();
    const worker = workers[name];
    if (worker) return worker;
    throw new TurnpikeError("not_found", "unknown_worker", unknownName("worker", name, Object.keys(workers)));
  }

  async #send(
    tenant: string,
    sessionId: string,
    id: string,
    action: Inbound["action"],
    sender?: Sender,
    session?: SessionInfo,
  ): Promise<void> {
    const input = { $case: "message", value: { id, fingerprint: 0, sender, action } } as const;
    await this.#context.bus.inbox.push({ tenant, sessionId }, { format: formatOfInput(input), session, input }, id);
  }
}

function found(id: string, task: Task | undefined): Task {
  if (task) return task;
  throw unknownTask(id);
}

export function unknownTask(id: string): TurnpikeError {
  return new TurnpikeError("not_found", "unknown_task", `There is no task ${JSON.stringify(id.slice(0, 80))}.`);
}

function overtaken({ id, turn }: Task, wantedTurn?: number): TurnpikeError {
  return wantedTurn === 1
    ? new TurnpikeError(
        "conflict",
        "idempotency_key_reused",
        `This idempotency key belongs to ${id}, a different task.`,
      )
    : new TurnpikeError("conflict", "stale_turn", `The newest turn of ${id} is ${turn}. Continue from that one.`);
}
