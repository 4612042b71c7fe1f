import { type Commit, type Event, Purpose } from "@turnpike/contracts/event";

/**
 * Gives a stored commit the shape that this release writes. In format 1, each commit of a gateway session carried the
 * session's state, and this turns that state into the events that lead to it.
 */
export function upgradeCommit(commit: Commit): Commit {
  if (!commit.gateway) return commit;
  const { commitId, ratedStage, rating, bookmarks, ...checkpoint } = commit.gateway;
  // Each bookmark belongs to one of the commit's steps, in the same order.
  const epochs = commit.events.flatMap(({ kind }) =>
    kind?.$case === "modelCalled" && kind.value.purpose === Purpose.STEP ? [kind.value.epoch] : [],
  );
  const requests = bookmarks.flatMap(({ stage, failuresInRow, ...request }, index): Event[] => {
    if (!stage) return [];
    const feedback = stage.number === ratedStage ? rating : stage.feedback;
    return [
      { kind: { $case: "stageRestored", value: { ...stage, failuresInRow, feedback } } },
      { kind: { $case: "requestEnded", value: { ...request, stage: stage.number, epoch: epochs[index] ?? 0 } } },
    ];
  });
  const events: Event[] = [...commit.events, ...requests, { kind: { $case: "checkpointTaken", value: checkpoint } }];
  return { ...commit, id: commitId, gateway: undefined, events };
}
