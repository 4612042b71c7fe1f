import { type Decision, Stage } from "@turnpike/contracts/decision";
import type { StageEnded } from "@turnpike/contracts/event";
import type { Bookmark } from "@turnpike/contracts/gateway";
import { type Message, Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf } from "@turnpike/contracts/parts";
import { Turn } from "@turnpike/contracts/state";
import type { NamedPlan } from "@turnpike/routing";
import { conversationForDecider, countCalls, initialState } from "@turnpike/session";
import type { GatewayContext } from "./gateway.ts";
import type { History } from "./history.ts";
import type { Identity } from "./identify.ts";
import type { Journal } from "./journal.ts";
import { hasNewInput, type Relation, recognise } from "./recognise.ts";

/** A request that is part of a session's conversation. */
export interface Step {
  readonly plan: NamedPlan;
  readonly identity: Identity;
  readonly journal: Journal;
  readonly history: History;
  readonly promptId: string;
  readonly signal: AbortSignal;
}

/** Where a step stands in its session, and the stage that it runs in. */
export interface Course {
  readonly relation: Relation;
  /** A new stage has the number zero until it is written. */
  readonly stage: Stage;
  /** The stage that this request shows to be over. */
  readonly ended?: StageEnded | undefined;
  /** Zero for a new turn. */
  readonly turn: number;
  readonly failuresInRow: number;
}

const NEW_STAGE = Stage.create();
const NO_NODE = Node.create();
const NO_TURN = Turn.create();

/** Inherits a frozen decision where a hosted turn would keep one, and otherwise has one made. */
export async function setCourse(context: GatewayContext, step: Step): Promise<Course> {
  const { plan, journal, history, identity } = step;
  const relation = await relate(context, step);
  const { kind, from } = relation;
  const isSamePrompt = step.promptId !== "" && step.promptId === from?.promptId;
  const inTurn = kind === "retry" || (from !== undefined && (isSamePrompt || !hasNewInput(history)));
  const turn = inTurn ? from.turn : 0;
  const before = from ?? (identity.isNamed ? journal.find(() => true) : undefined);
  const { stage: last, failuresInRow } = kind === "retry" || !from ? (before ?? {}) : afterResults(from, history);

  const frozen = inTurn && last?.decision?.plan === plan.name ? last.decision : undefined;
  // A new version may be what mends a failing request.
  const version = frozen && kind !== "retry" ? frozen.version : plan.version;
  const isStuck = kind !== "retry" && (failuresInRow ?? 0) >= (frozen?.stuckAfter || Infinity);
  if (last && frozen?.version === version && kind !== "rebuilt" && !isStuck) {
    return { relation, stage: { ...last, status: "" }, turn, failuresInRow: failuresInRow ?? 0 };
  }

  const status = isStuck ? "stuck" : from && !inTurn ? "interrupted" : "unknown";
  const ended = last?.status === "" ? { stage: last.number, status } : undefined;
  const lastStage = last && { ...last, status: last.status || status, feedback: journal.ratingOf(last.number) };
  const decision = await decide(context, step, version, lastStage, from !== undefined);
  if (plan.plan.omitsContent) {
    // A decider's own words may quote the user's.
    decision.explanation = "";
    for (const attempt of decision.judgeAttempts) attempt.detail = "";
  }
  return { relation, stage: { ...NEW_STAGE, decision }, ended, turn, failuresInRow: 0 };
}

/** The log is read only when another replica may know something that changes the decision. */
async function relate({ journals }: GatewayContext, { plan, journal, history }: Step): Promise<Relation> {
  const known = recognise(journal, history);
  const isFound = ({ kind }: Relation) => kind === "continued" || kind === "retry";
  const mayBeRated = plan.plan.decider !== undefined && hasNewInput(history);
  if (history.answered === 0 || (isFound(known) && !mayBeRated)) return known;
  if (!plan.plan.decider && known.kind === "unrelated" && journal.foreignHistory === history.digestOfAnswered()) {
    return known;
  }
  const search = async () => {
    await journal.catchUp(() => isFound(recognise(journal, history)));
    if (!recognise(journal, history).from) journal.foreignHistory = history.digestOfAnswered();
  };
  await journals.attend(search());
  return recognise(journal, history);
}

/** Adds the last answer's tool calls, and their results, to its stage. */
function afterResults({ stage, failuresInRow }: Bookmark, { messages, answered, tail }: History): Partial<Bookmark> {
  const calls = callsOf(messages[answered - 1]?.parts);
  if (!stage || calls.length === 0) return { stage, failuresInRow };
  const turnStart = messages.findLastIndex(({ role }, index) => role === Role.USER && index < answered);
  const earlier = messages.slice(turnStart + 1, answered - 1).flatMap(({ parts }) => callsOf(parts));
  const results = tail.flatMap(({ parts }) => resultsOf(parts));
  return {
    stage: {
      ...countCalls(stage, calls, earlier),
      failedToolCalls: stage.failedToolCalls + results.filter(({ isError }) => isError).length,
    },
    failuresInRow: results.reduce((inRow, { isError }) => (isError ? inRow + 1 : 0), failuresInRow),
  };
}

/** Shows the decider the caller's history as it would a hosted session's. */
async function decide(
  { plans }: GatewayContext,
  { plan, identity, history, signal }: Step,
  version: number,
  stage: Stage | undefined,
  stageIsInHistory: boolean,
): Promise<Decision> {
  const conversation = () => {
    const context = inTurns(history.messages);
    const stageTurn = stageIsInHistory ? (context[history.answered - 1]?.turn ?? -1) : -1;
    const turn = { ...NO_TURN, number: context.at(-1)?.turn ?? 0 };
    return conversationForDecider({ ...initialState, context, turn, stage, stageTurn }, plans.readsHistory(plan.name));
  };
  return (
    plans.decideNow(plan.name, version, stage, Date.now(), conversation) ??
    plans.decide({ tenant: identity.address.tenant, plan: plan.name, version, ...conversation() }, signal)
  );
}

function inTurns(messages: readonly Message[]): Node[] {
  let turn = 1;
  return messages.map((message, index) => {
    if (message.role === Role.USER && index > 0 && messages[index - 1]?.role !== Role.USER) turn++;
    return { ...NO_NODE, turn, message };
  });
}
