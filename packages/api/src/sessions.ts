import { beforeHeavyWork } from "@turnpike/concurrency";
import { mask } from "@turnpike/config";
import { QueueMode } from "@turnpike/contracts/inbound";
import { type Media, type Part, Role } from "@turnpike/contracts/message";
import { isMedia, textPart } from "@turnpike/contracts/parts";
import type { SendRequest, SessionServiceDefinition } from "@turnpike/contracts/session_service";
import {
  type Action,
  BYTES_PER_NODE,
  chat,
  checkedLabels,
  checkMedia,
  checkMessageSize,
  converse,
  converseWith,
  type Destination,
  existingSession,
  fitUpdates,
  inbound,
  keyOfCaller,
  namedSession,
  outcomeOf,
  requireAgentOf,
  sayAction,
  send,
  watch,
} from "@turnpike/hosted-sessions";
import { checkTree } from "@turnpike/importers/tree";
import { type ApiCall, type Handlers, invalid } from "@turnpike/service-kit";
import { branchOf } from "@turnpike/session";
import { requireRole } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { erase } from "./erase.ts";
import { requireKnown } from "./names.ts";
import { awaitingNewSession } from "./new-session.ts";
import { reachOf } from "./reach.ts";
import { stepRequestHandler } from "./step-request.ts";

const MAX_BLOB_NAME_LENGTH = 200;

export function sessionHandlers(ingress: ApiContext): Handlers<typeof SessionServiceDefinition> {
  const { context, projections, gateway } = ingress;

  /** Checks the caller's role and finds the session. This is enough for what cannot make the session's agent work. */
  function existing({ sessionId }: { sessionId: string }, { caller }: ApiCall): Promise<Destination> {
    requireRole(caller, "user");
    return existingSession(context, caller.tenant, sessionId);
  }

  /** Also checks that the caller may use the agent. Every other handler that changes a hosted session calls this first. */
  async function writable(request: { sessionId: string } | SendRequest, call: ApiCall): Promise<Destination> {
    const { caller } = call;
    if (!("text" in request && "agent" in request) || request.sessionId) {
      const to = await existing(request, call);
      await requireAgentOf(context, caller, to.address);
      return to;
    }
    requireRole(caller, "user");
    const key = keyOfCaller(caller, request.user, request.idempotencyKey);
    return namedSession(context, caller, request.agent, request.session, key, request.draft);
  }

  async function said(request: SendRequest, call: ApiCall) {
    // Binary protobuf lets any number through as an enum's value.
    if (!Object.values(QueueMode).includes(request.mode)) throw invalid(`There is no queue mode ${request.mode}.`);
    const to = await writable(request, call);
    // A request has the fields of `TurnOptions` under the same names.
    return {
      to,
      action: await sayAction(context, call, to, { ...request, parts: partsOf(request), options: request }),
    };
  }

  async function pathTo(request: { sessionId: string; nodeId: string }, call: ApiCall) {
    const to = await writable(request, call);
    if (!request.nodeId) throw invalid("Give the node's id.");
    const path = await projections.path(to.address, request.nodeId);
    return { to, path, role: path.at(-1)?.message?.role };
  }

  const perform = (to: Destination, action: Action, call: ApiCall) => outcomeOf(converse(context, call, to, action));

  return {
    async *chat(request, call) {
      const { to, action } = await said(request, call);
      const isNew = !request.sessionId && !request.session;
      yield* fitUpdates(chat(context, call, to, action.value, { idempotencyKey: request.idempotencyKey, isNew }));
    },

    async send(request, call) {
      const { to, action } = await said(request, call);
      return send(context, call, to, action, request.idempotencyKey);
    },

    watch: (request, call) => fitUpdates(watch(context, call, request)),

    async submitToolResult(request, call) {
      const { epoch, callId, isError, media } = request;
      const text = mask(request.text, context.config().tools.mask);
      const result = { callId, isError, parts: partsOf({ text, media }) };
      checkMedia(result.parts);
      return perform(await writable(request, call), { $case: "result", value: { epoch, result } }, call);
    },

    stop: async (request, call) => perform(await existing(request, call), { $case: "stop", value: request }, call),

    async edit(request, call) {
      const { to, path, role } = await pathTo(request, call);
      if (role !== Role.USER) throw invalid(`Node ${request.nodeId} is not a user's message, so it cannot be edited.`);
      checkMessageSize([textPart(request.text)]);
      if (request.text.trim() === "") throw invalid("The new text is empty.");
      const media = path.at(-1)?.message?.parts.filter(isMedia) ?? [];
      const value = { branch: branchOf(path.slice(0, -1)), run: true, parts: [textPart(request.text), ...media] };
      return send(context, call, to, { $case: "checkout", value }, request.idempotencyKey);
    },

    async regenerate(request, call) {
      const { to, path, role } = await pathTo(request, call);
      const branch = branchOf(role === Role.ASSISTANT ? path.slice(0, -1) : path);
      const asked = branch.nodes.at(-1)?.message?.role;
      if ((role !== Role.USER && role !== Role.ASSISTANT) || (asked !== Role.USER && asked !== Role.TOOL)) {
        throw invalid(`Node ${request.nodeId} is neither a user's message nor an answer to one.`);
      }
      return send(
        context,
        call,
        to,
        { $case: "checkout", value: { branch, run: true, parts: [] } },
        request.idempotencyKey,
      );
    },

    async activate(request, call) {
      const { to, path } = await pathTo(request, call);
      return perform(to, { $case: "checkout", value: { branch: branchOf(path), run: false, parts: [] } }, call);
    },

    async reset(request, call) {
      const value = { branch: undefined, run: false, parts: [] };
      return perform(await writable(request, call), { $case: "checkout", value }, call);
    },

    async import({ agent, session, tree, user, tags }, call) {
      requireRole(call.caller, "user");
      if (!tree?.nodes.length) throw invalid("The tree has no nodes.");
      await checkTree(tree.nodes, tree.leafId);
      await beforeHeavyWork(BYTES_PER_NODE * tree.nodes.length);
      const message = { ...inbound(call, { $case: "import", value: tree }, ""), labels: checkedLabels(user, tags) };
      const to = await namedSession(context, call.caller, agent, session);
      return outcomeOf(converseWith(context, call, to, message));
    },

    async giveFeedback({ sessionId, feedback }, call) {
      if (feedback?.score === undefined || !(feedback.score >= 0 && feedback.score <= 1)) {
        throw invalid('The field "feedback.score" must be set to a number from 0 to 1.');
      }
      requireRole(call.caller, "user");
      const address = { tenant: call.caller.tenant, sessionId };
      const kind = await context.bus.log.kindOf(address);
      if (kind === "gateway") return (await gateway.open()).giveFeedback(address, feedback);
      return perform(await existing({ sessionId }, call), { $case: "feedback", value: feedback }, call);
    },

    erase: (request, call) => erase(ingress, request, call),

    async list(request, { caller }) {
      await requireKnown(ingress, caller, { agent: request.agent });
      const page = await projections.list(reachOf(caller), request);
      const people = await context.callers.displayNames(page.sessions.map(({ owner = "" }) => owner));
      if (people.size === 0) return page;
      return {
        ...page,
        sessions: page.sessions.map((one) => ({ ...one, ownerDisplayName: people.get(one.owner ?? "") })),
      };
    },

    getTree: awaitingNewSession(context.bus, (request, { caller }) => projections.tree(caller.tenant, request)),
    getBranch: awaitingNewSession(context.bus, (request, { caller }) => projections.branch(caller.tenant, request)),

    async getBlob({ sessionId, name }, { caller }) {
      if (name === "" || name.length > MAX_BLOB_NAME_LENGTH) throw invalid("Give the blob's name, as its node has it.");
      return { data: await context.bus.blobs.get({ tenant: caller.tenant, sessionId }, name) };
    },

    getStepRequest: stepRequestHandler(ingress),
  };
}

function partsOf({ text, media }: { text: string; media: Media[] }): Part[] {
  const attached = media.map((value) => ({ kind: { $case: "media", value } as const }));
  return text ? [textPart(text), ...attached] : attached;
}
