import { TurnpikeError } from "@turnpike/contracts/error";
import type { SubmitTaskRequest, TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { isTaskId } from "@turnpike/contracts/task-id";
import type { Labels } from "@turnpike/contracts/turn_options";
import {
  checkedLabels,
  existingSession,
  reachesSession,
  requireAgentOf,
  requireOwnSession,
} from "@turnpike/hosted-sessions";
import { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import type { ApiCall, Handlers, ServiceContext } from "@turnpike/service-kit";
import { Tasks, unknownTask } from "@turnpike/tasks";
import { type Caller, confinedTo, requireRole, requireUse } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { requireKnown } from "./names.ts";
import { reachOf } from "./reach.ts";

/** The longest delay that `setTimeout` accepts. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

export function taskHandlers(api: ApiContext): Handlers<typeof TaskServiceDefinition> {
  const { context, projections } = api;
  const tasks = new Tasks(context);
  const senderOf = ({ caller }: ApiCall) => ({ id: caller.key, name: "", roleIds: [] });

  async function requireOwnTask(caller: Caller, id: string): Promise<void> {
    if (!isTaskId(id) || !(await reachesSession(context.bus, caller, id))) throw unknownTask(id);
  }

  return {
    async submit(request, call) {
      const { caller } = call;
      requireRole(caller, "user");
      const worker = context.config().workers[request.worker];
      if (worker) requireUse(context.config(), caller, "agents", worker.agent ?? request.worker);
      const labels = await labelsOfTask(context, caller, request);
      return tasks.submit(caller.tenant, { ...request, labels, privateTo: confinedTo(caller) }, senderOf(call));
    },

    async continue(request, call) {
      const { caller } = call;
      requireRole(caller, "user");
      await requireOwnTask(caller, request.id);
      const { agent, parentId } = await tasks.get(caller.tenant, request.id);
      requireUse(context.config(), caller, "agents", agent);
      // The task's report starts a turn in its parent.
      if (parentId) await requireAgentOf(context, caller, { tenant: caller.tenant, sessionId: parentId });
      return tasks.continue(caller.tenant, request, senderOf(call));
    },

    async cancel({ id }, { caller, signal }) {
      requireRole(caller, "user");
      await requireOwnTask(caller, id);
      await tasks.cancel(caller.tenant, await tasks.get(caller.tenant, id));
      return tasks.wait(caller.tenant, id, signal);
    },

    async wait({ id, timeoutMs }, { caller, signal }) {
      await requireOwnTask(caller, id);
      const timeUp = new AbortController();
      using _ = setTimeout(() => timeUp.abort(), Math.min(timeoutMs || Infinity, LONGEST_WAIT_MS));
      return await tasks.wait(caller.tenant, id, AbortSignal.any([signal, timeUp.signal]));
    },

    async list(request, { caller }) {
      await requireKnown(api, caller, { worker: request.worker, sessionId: request.parentId });
      return projections.tasks(reachOf(caller), request);
    },

    async get({ id }, { caller }) {
      await requireOwnTask(caller, id);
      return tasks.get(caller.tenant, id);
    },
  };
}

/** A task's result goes to its parent, so the caller must be able to write there, and the two must have the same user. */
async function labelsOfTask(
  context: ServiceContext,
  caller: Caller,
  request: SubmitTaskRequest,
): Promise<Labels | undefined> {
  const { parentId, user, tags } = request;
  if (!parentId) return checkedLabels(user, tags);
  await requireOwnSession(context.bus, caller, parentId);
  const { address } = await existingSession(context, caller.tenant, parentId);
  await requireAgentOf(context, caller, address);
  const store = new HostedSessionStore(context.bus, (err) =>
    context.logger.warn({ err }, "a snapshot could not be used"),
  );
  const { labels } = (await store.load(address)).state;
  if (user && user !== labels?.user) {
    throw new TurnpikeError("conflict", "user_mismatch", "The task's parent session does not belong to this user.");
  }
  return checkedLabels(labels?.user ?? "", { ...labels?.tags, ...tags });
}
