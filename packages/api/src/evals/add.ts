import { isDeepStrictEqual } from "node:util";
import { TurnpikeError } from "@turnpike/contracts/error";
import { EvalCase, type EvalTurnSettings } from "@turnpike/contracts/eval";
import {
  type AddEvalCasesRequest,
  AddEvalCasesResponse,
  type EvalConversation,
} from "@turnpike/contracts/eval_service";
import { Node } from "@turnpike/contracts/node";
import { GetBranchRequest } from "@turnpike/contracts/session_view";
import { TurnOptions } from "@turnpike/contracts/turn_options";
import { type EncodedCase, isToken } from "@turnpike/evals";
import { type Bus, lastSequenceIn } from "@turnpike/event-store";
import { checkedLabels, declaredTools, unknownSession } from "@turnpike/hosted-sessions";
import { checkTree } from "@turnpike/importers/tree";
import { type Address, addressKey } from "@turnpike/nats";
import { invalid, tombstonesAfter } from "@turnpike/service-kit";
import { administer } from "../audit.ts";
import { type EvalCall, existingSet } from "./call.ts";

const MAX_PER_REQUEST = 100;
const MAX_NAME_LENGTH = 200;

export async function addCases(call: EvalCall, request: AddEvalCasesRequest): Promise<AddEvalCasesResponse> {
  const { context, caller, sets } = call;
  const { set, sessionIds, conversations } = request;
  if (!isToken(set)) throw invalid("A set's name has 1 to 64 letters, digits, hyphens and underscores.");
  const count = sessionIds.length + conversations.length;
  if (count === 0 || count > MAX_PER_REQUEST) throw invalid(`Give 1 to ${MAX_PER_REQUEST} sessions or conversations.`);

  const cases: EncodedCase[] = [];
  const refused: string[] = [];
  async function take(name: string, making: () => Promise<EvalCase>): Promise<void> {
    try {
      const made = await making();
      cases.push(await sets.encode(set, { ...made, name: name.slice(0, MAX_NAME_LENGTH).toWellFormed() }));
    } catch (error) {
      if (!(error instanceof TurnpikeError && ["invalid", "too_large"].includes(error.kind))) throw error;
      refused.push(`${name.slice(0, MAX_NAME_LENGTH)}: ${error.message}`);
    }
  }

  let skippedDrafts = 0;
  for (const sessionId of sessionIds) {
    const address = { tenant: caller.tenant, sessionId };
    const head = await lastSequenceIn(context.bus.nats, addressKey(address));
    const info = head > 0 && (await context.bus.log.info(address));
    if (!info) throw unknownSession(sessionId);
    if (info.draft && request.skipsDrafts) {
      skippedDrafts++;
      continue;
    }
    await take(info.name || sessionId, () => caseOfSession(call, address));
    // The case's key is stored by now, so an erasure either has written its tombstone, or will erase that key.
    if (!(await tombstonesAfter(context.bus, address, head).next()).done) throw unknownSession(sessionId);
  }
  for (const [index, given] of conversations.entries()) {
    await take(given.name || `conversation ${index + 1}`, () => caseOfConversation(given));
  }
  if (cases.length === 0) return AddEvalCasesResponse.create({ refused, skippedDrafts });

  const entry = { action: "eval add", target: set };
  const { added, replaced } = await administer(context, caller, entry, () => sets.add(set, cases, caller.key));
  return {
    set: await sets.withSizes(await existingSet(call, set)),
    added,
    unchanged: cases.length - added,
    replaced,
    refused,
    skippedDrafts,
    caseIds: cases.map(({ entry }) => entry.id),
  };
}

async function caseOfConversation(given: EvalConversation): Promise<EvalCase> {
  const { user, nodes, instructions } = given;
  checkedLabels(user, {});
  await checkTree(nodes, nodes.at(-1)?.id ?? "");
  if (nodes.some(({ parentId }, index) => parentId !== (nodes[index - 1]?.id ?? ""))) {
    throw invalid("Its nodes must be one branch, each the parent of the next.");
  }
  const phrases = [...(given.expect?.contains ?? []), ...(given.expect?.excludes ?? [])];
  if (given.expect && (phrases.length === 0 || phrases.some((phrase) => phrase.trim() === ""))) {
    throw invalid("Its expectation is empty, or has an empty phrase.");
  }
  const checked = (tools: EvalConversation["tools"]) => declaredTools(tools, "", undefined)?.tools ?? [];
  const options = instructions.trim() ? TurnOptions.create({ instructions }) : undefined;
  return {
    ...EvalCase.create({ user, expect: given.expect }),
    nodes: nodes.map(bare),
    settings: [{ fromTurn: 0, tools: checked(given.tools), options }],
    inferredTools: checked(given.inferredTools),
  };
}

async function caseOfSession({ context, projections }: EvalCall, address: Address): Promise<EvalCase> {
  const { tenant, sessionId } = address;
  const { session } = await projections.branch(tenant, GetBranchRequest.create({ sessionId }));
  if (!session?.agent) throw invalid("It is a gateway session, whose requests are not stored.");
  const { agent, tags, leafId, conversation } = session;
  const isGroup = conversation?.peerKind === "group" || conversation?.peerKind === "channel";
  return {
    ...EvalCase.create({ sessionId, agent, tags, isGroup }),
    nodes: leafId ? (await projections.path(address, leafId)).map(bare) : [],
    settings: await settingsOf(context.bus, address),
  };
}

/** A node without what describes the call that wrote it, and without the memories that were recalled for it. */
function bare({ id, parentId, turn, timeMs, message, sender, firstKeptId, utcOffsetMinutes }: Node): Node {
  return { ...Node.create({ id, parentId, turn, timeMs, sender, firstKeptId, utcOffsetMinutes }), message };
}

/** The tools and options that a session's callers gave its turns, wherever they differ from the turn before. */
async function settingsOf({ log }: Bus, address: Address): Promise<EvalTurnSettings[]> {
  const turns: EvalTurnSettings[] = [];
  for await (const stored of log.forwards(address, 0)) {
    for (const { kind } of "commit" in stored ? stored.commit.events : []) {
      const turn = turns.at(-1);
      if (kind?.$case === "turnStarted") turns.push({ fromTurn: kind.value.turn, tools: [], options: undefined });
      else if (turn && kind?.$case === "toolsDeclared") turn.tools.push(...kind.value.tools);
      else if (turn && kind?.$case === "optionsSet") turn.options = kind.value;
    }
  }
  return turns.filter(({ tools, options }, index) => {
    const before = turns[index - 1];
    return !isDeepStrictEqual([tools, options], [before?.tools ?? [], before?.options]);
  });
}
