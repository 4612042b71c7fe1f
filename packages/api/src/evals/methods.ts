import { addCases } from "./add.ts";
import { cancelRun, compareRuns, getRun, listSteps } from "./runs.ts";
import { deleteCase, deleteSet, getCase, getSet, listCases, listSets } from "./sets.ts";
import { startRun } from "./start.ts";

export const methods = {
  ...{ addCases, listSets, getSet, deleteSet, listCases, getCase, deleteCase },
  ...{ startRun, getRun, cancelRun, listSteps, compareRuns },
};
