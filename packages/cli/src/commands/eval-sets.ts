import { describeVariant } from "@turnpike/client/evals";
import { collect } from "@turnpike/client/pages";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

const evals = () => api(EvalServiceDefinition);

export function setCommands(): Command[] {
  return [
    resultCommand("list", "list the sets").action(list),
    resultCommand("show", "list a set's cases and runs").argument("<set>").action(show),
    resultCommand("delete", "delete a set with its runs, or one of its cases")
      .argument("<set>")
      .argument("[case]", "a case's id")
      .action(remove),
  ];
}

async function list(options: JsonOption): Promise<void> {
  const { sets } = await evals().listSets({});
  const rows = sets.map(({ name, cases, steps, createdMs }) => [name, cases, steps, time(createdMs)]);
  print(options, sets, () =>
    rows.length > 0
      ? table([["SET", "CASES", "STEPS", "CREATED"], ...rows])
      : "No sets. `turnpike eval add` makes one.",
  );
}

async function show(name: string, options: JsonOption): Promise<void> {
  const { set, runs } = await evals().getSet({ set: name });
  const cases = await collect(
    Infinity,
    (pageToken) => evals().listCases({ set: name, pageToken }),
    (page) => page.cases,
  );
  const caseRows = cases.map((one) => [one.id, one.name, one.steps, one.opening.slice(0, 60).toWellFormed()]);
  const runRows = runs.map(({ id, startedMs, candidate, status, stepsDone, steps, comparison }) => {
    return [
      id,
      time(startedMs),
      describeVariant(candidate),
      status,
      `${stepsDone}/${steps}`,
      comparison?.verdict ?? "",
    ];
  });
  print(options, { set, cases, runs }, () =>
    [
      table([["CASE", "NAME", "STEPS", "OPENING"], ...caseRows]),
      runs.length > 0 ? table([["RUN", "STARTED", "CANDIDATE", "STATUS", "STEPS", "VERDICT"], ...runRows]) : "No runs.",
    ].join("\n\n"),
  );
}

async function remove(set: string, caseId: string | undefined, options: JsonOption): Promise<void> {
  await (caseId === undefined ? evals().deleteSet({ set }) : evals().deleteCase({ set, caseId }));
  print(options, { deleted: caseId ?? set }, () => `Deleted ${caseId ?? set}.`);
}
