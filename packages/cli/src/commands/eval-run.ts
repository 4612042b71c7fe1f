import { setTimeout as sleep } from "node:timers/promises";
import { describeGrading, describeOutcomes, describeVariant, measureRows, parseBaseline } from "@turnpike/client/evals";
import { usd } from "@turnpike/client/units";
import { retry } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { EvalAnswer, EvalComparison, EvalRun } from "@turnpike/contracts/eval";
import { EvalServiceDefinition, type EvalStep } from "@turnpike/contracts/eval_service";
import { callsOf, textOf } from "@turnpike/contracts/parts";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { fraction, positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table } from "../output.ts";
import { progress } from "../progress.ts";

interface RunOptions extends JsonOption {
  readonly agent?: string;
  readonly draft?: boolean;
  readonly version?: number;
  readonly plan?: string;
  readonly model?: string;
  readonly against?: string;
  readonly judge?: string;
  readonly ignoreArguments?: boolean;
  readonly tolerance?: number;
  readonly repeat?: number;
  readonly detach?: boolean;
}

/** Any command exits with 1 when it fails, so a verdict has other codes. */
const EXIT_CODES: Readonly<Record<string, number>> = { passed: 0, regressed: 2, inconclusive: 3 };
const EXIT_HELP =
  "\nExits with 0 if it passed, 2 on a regression, 3 if it could not tell, and 1 if the command or the run failed.";
const POLL_MS = 400;
/** A run goes on while ingress restarts, so the wait for it does too. */
const OUTAGE = { timeoutMs: 120_000, maxDelayMs: 5000 };
const SHOWN_STEPS = 5;
const EXCERPT_LENGTH = 160;

const evals = () => api(EvalServiceDefinition);

export function runCommands(): Command[] {
  return [
    resultCommand("run", "have a candidate and the active agent answer a set, and compare them")
      .argument("<set>")
      .option("--agent <id>", "the agent to test (default: that of the set's sessions, or the default agent)")
      .addOption(new Option("--draft", "test its draft").conflicts("version"))
      .option("--version <number>", "test one of its versions", positiveInteger)
      .addOption(new Option("--plan <name>", "test it on another plan").conflicts("model"))
      .option("--model <provider/model>", "test it on one model")
      .option("--against <baseline>", "compare with a version's number, a plan, a model or agent/ID")
      .option("--judge <judge>", "grade by a provider/model, or by a plan's judge, instead of by checks")
      .addOption(new Option("--ignore-arguments", "pass any call of the recorded tool").conflicts("judge"))
      .option("--tolerance <share>", "the loss that may remain possible in a run that passes (default: 0.05)", fraction)
      .option("--repeat <times>", "ask each step several times, to average out a model's noise", positiveInteger)
      .option("--detach", "print the run's id, and do not wait")
      .addHelpText("after", EXIT_HELP)
      .action(run),
    resultCommand("compare", "wait for a run and print its comparison, or compare the candidates of two runs")
      .argument("<run>", "a run's id")
      .argument("[later]", "a second run, whose candidate is held against the first one's")
      .addHelpText("after", EXIT_HELP)
      .action(compare),
    resultCommand("cancel", "end a run, and keep its results so far")
      .argument("<run>")
      .action(async (runId: string, options: JsonOption) => {
        const ended = await evals().cancelRun({ runId });
        print(options, ended, () => `${runId} is ${ended.status}, after ${ended.stepsDone} of ${ended.steps} steps.`);
      }),
  ];
}

async function run(set: string, options: RunOptions): Promise<void> {
  const { agent, draft, version, model, plan = model, against = "", judge, tolerance } = options;
  // An unset variable in a script must not turn the test into one of the active agent against itself.
  if ([agent, plan, options.against, judge].includes("")) {
    throw new TurnpikeError(
      "invalid",
      "bad_options",
      "--agent, --plan, --model, --against and --judge cannot be empty.",
    );
  }
  const started = await evals().startRun({
    ...{ set, judge, tolerance, repeats: options.repeat, ignoresArguments: options.ignoreArguments },
    candidate: { agent, draft, version, plan },
    baseline: parseBaseline(against),
  });
  if (options.detach) return print(options, started, () => started.id);
  note(`Started ${started.id}. It goes on if you leave: \`turnpike eval cancel ${started.id}\` ends it.`);
  await report(await ended(started.id), options);
}

async function compare(runId: string, laterId: string | undefined, options: JsonOption): Promise<void> {
  const first = await ended(runId);
  if (!laterId) return report(first, options);
  const later = await ended(laterId);
  const comparison = await evals().compareRuns({ baselineRunId: runId, candidateRunId: laterId });
  print(options, comparison, () => describe({ ...later, baseline: first.candidate }, comparison, []));
  process.exitCode = EXIT_CODES[comparison.verdict] ?? 1;
}

async function ended(runId: string): Promise<EvalRun> {
  const shouldRetry = (error: unknown) => error instanceof TurnpikeError && error.kind === "unavailable";
  const show = progress("Steps");
  let now = await evals().getRun({ runId });
  let shown = -1;
  while (now.status === "running") {
    if (now.stepsDone !== shown) show(now.stepsDone, now.steps);
    shown = now.stepsDone;
    await sleep(POLL_MS);
    now = await retry(() => evals().getRun({ runId }), { ...OUTAGE, shouldRetry });
  }
  return now;
}

async function report(done: EvalRun, options: JsonOption): Promise<void> {
  const { id: runId, comparison, status, failure } = done;
  if (!comparison) throw new TurnpikeError("internal", "internal", `${runId} has ended without a comparison.`);
  const { worse, missing, failedByBoth, verdict } = comparison;
  const kinds = options.json ? [] : Object.entries({ worse, missing, same: failedByBoth });
  const [outcome, count = 0] = kinds.find(([, steps]) => steps > 0) ?? [];
  const { steps = [] } = outcome ? await evals().listSteps({ runId, outcome }) : {};
  print(options, done, () => describe(done, comparison, steps.slice(0, Math.min(count, SHOWN_STEPS))));
  if (status !== "completed") note(`The run ${failure ? `failed: ${failure.message}` : "was cancelled."}`);
  // A script that accepts a noisy set's 3 must not publish after an outage.
  process.exitCode = status === "completed" || verdict === "regressed" ? (EXIT_CODES[verdict] ?? 1) : 1;
}

function describe(done: EvalRun, comparison: EvalComparison, examples: readonly EvalStep[]): string {
  const { verdict, explanation, cases, totalCostUsd } = comparison;
  const rows = measureRows(comparison, !!done.grading?.judge).map((row) => Object.values(row));
  return [
    table([
      ["Baseline", describeVariant(done.baseline)],
      ["Candidate", describeVariant(done.candidate)],
      ["Set", `${done.set} (cases: ${cases}), graded by ${describeGrading(done.grading)}`],
      ["Steps", describeOutcomes(comparison)],
      ...(totalCostUsd === undefined ? [] : [["Spent", usd(totalCostUsd)]]),
    ]),
    table([["", "BASELINE", "CANDIDATE", "DIFFERENCE", "95% INTERVAL"], ...rows]),
    ...examples.map(describeStep),
    ...done.notes,
    `${verdict.toUpperCase()}. ${explanation}`,
  ].join("\n\n");
}

function describeStep({ caseName, question, result }: EvalStep): string {
  const { step, outcome, missing, baseline, candidate } = result ?? {};
  const line = (label: string, text: string | undefined) =>
    text ? `\n  ${label.padEnd(11)}${text.replace(/\s+/g, " ").slice(0, EXCERPT_LENGTH).toWellFormed()}` : "";
  const said = (answer: EvalAnswer | undefined) => {
    const calls = callsOf(answer?.parts).map((call) => `${call.name}(${call.arguments})`);
    return answer?.failure?.message ?? ([textOf(answer?.parts), ...calls].join(" ").trim() || "(an empty answer)");
  };
  const heading = `${caseName}, step ${step}: ${outcome === "same" ? "failed on both sides" : outcome}${missing && ` (${missing})`}`;
  return [
    heading,
    line("User", question),
    line("Baseline", said(baseline)),
    line("Candidate", said(candidate)),
    line("Why", candidate?.reason),
  ].join("");
}
