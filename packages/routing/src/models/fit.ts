import type { DecisionRequest, TurnDigest } from "@turnpike/contracts/decision";

/**
 * Drops the oldest history until the rest weighs at most `maxSize`, and marks the request as partial. The last stage
 * has priority over earlier turns. If even its newest turn is too large, only that turn's newest steps are kept.
 */
export function fitHistory(
  request: DecisionRequest,
  maxSize: number,
  weigh: (turn: TurnDigest) => number,
): DecisionRequest {
  const stage = newestThatFit(request.lastStageTurns, maxSize, weigh);
  const isCut = stage.kept.length < request.lastStageTurns.length;
  const earlier = isCut ? [] : newestThatFit(request.earlierTurns, stage.sizeLeft, weigh).kept;
  const newest = request.lastStageTurns.at(-1);
  return {
    ...request,
    lastStageTurns: newest && stage.kept.length === 0 ? tailOf(newest, maxSize, weigh) : stage.kept,
    lastStagePartial: request.lastStagePartial || isCut,
    earlierTurns: earlier,
    historyPartial: request.historyPartial || isCut || earlier.length < request.earlierTurns.length,
  };
}

function tailOf(turn: TurnDigest, maxSize: number, weigh: (turn: TurnDigest) => number): TurnDigest[] {
  const stepMaxSize = maxSize - weigh({ ...turn, steps: [] });
  const steps = newestThatFit(turn.steps, stepMaxSize, (step) => weigh({ user: [], steps: [step], status: "" })).kept;
  return steps.length > 0 ? [{ ...turn, steps }] : [];
}

function newestThatFit<Item>(items: readonly Item[], maxSize: number, weigh: (item: Item) => number) {
  const kept: Item[] = [];
  let sizeLeft = maxSize;
  for (const item of items.toReversed()) {
    const weight = weigh(item);
    if (weight > sizeLeft) break;
    sizeLeft -= weight;
    kept.push(item);
  }
  return { kept: kept.reverse(), sizeLeft };
}
