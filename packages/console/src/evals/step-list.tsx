import { useQuery } from "@tanstack/react-query";
import { usd } from "@turnpike/client/units";
import type { EvalAnswer, EvalRun } from "@turnpike/contracts/eval";
import type { EvalStep } from "@turnpike/contracts/eval_service";
import { textPart } from "@turnpike/contracts/parts";
import { Columns2 } from "lucide-react";
import { api } from "../api/clients.ts";
import { Answer, Question } from "../proof/pair.tsx";
import { useParameter } from "../ui/address.ts";
import { Segmented } from "../ui/controls.tsx";
import { Folded } from "../ui/folded.tsx";
import { duration, words } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";
import { More, usePages } from "../ui/paged.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toneOfVerdict } from "./verdict.tsx";

const FILTERS = ["", "worse", "missing", "better", "same"].map((value) => ({ value, label: words(value || "all") }));

/** A run's answers side by side, with the regressions first. */
export function StepList({ run }: { run: EvalRun }) {
  const [linked, choose] = useParameter("outcome");
  const outcome = FILTERS.find(({ value }) => value === linked)?.value ?? "";
  const list = usePages(["steps", run.id, outcome], (pageToken, signal) =>
    api().evals.listSteps({ runId: run.id, outcome, pageToken }, signal),
  );
  return (
    <>
      <div className="row wrap">
        <Segmented label="Outcome" options={FILTERS} value={outcome} onChange={choose} />
      </div>
      <Loaded query={list}>
        {({ pages }) => {
          const steps = pages.flatMap((page) => page.steps);
          if (steps.length === 0) return <Empty icon={Columns2} title="No such steps" />;
          return steps.map((step) => (
            <StepCard
              key={`${step.result?.caseId} ${step.result?.step} ${step.result?.round}`}
              set={run.set}
              {...step}
            />
          ));
        }}
      </Loaded>
      <More of={list}>Show more steps</More>
    </>
  );
}

function StepCard({ set, result, caseName, question, position, recorded }: EvalStep & { set: string }) {
  if (!result) return null;
  const { caseId, step, outcome, missing, baseline, candidate } = result;
  return (
    <article className="card stack">
      <div className="row wrap">
        <Badge tone={toneOfVerdict(outcome)}>{missing ? `No verdict: ${words(missing)}` : words(outcome)}</Badge>
        <strong className="grow reason">
          {caseName}, step {step}
        </strong>
      </div>
      <p className="muted clip">User: {question}</p>
      <div className="sides">
        <Side label="Baseline" answer={baseline} />
        <Side label="Candidate" answer={candidate} />
      </div>
      <Folded summary="The conversation so far, and the recorded answer">
        <div className="stack">
          <Conversation set={set} caseId={caseId} position={position} />
          <Answer head={<strong>Recorded</strong>} parts={recorded} />
        </div>
      </Folded>
    </article>
  );
}

function Side({ label, answer }: { label: string; answer: EvalAnswer | undefined }) {
  if (!answer) return null;
  const { parts, model, failure, passed, reason, costUsd, durationMs } = answer;
  const head = (
    <>
      <strong>{label}</strong>
      {failure && <Badge tone="warn">{words(failure.code)}</Badge>}
      {passed !== undefined && <Badge tone={passed ? "good" : "bad"}>{passed ? "Passed" : "Failed"}</Badge>}
      <code className="clip">{model}</code>
      <span className="grow" />
      <span className="muted small">{failure ? usd(costUsd) : `${usd(costUsd)} · ${duration(durationMs)}`}</span>
      {reason && <p className="muted side-note">{reason}</p>}
    </>
  );
  return <Answer head={head} parts={failure ? [textPart(failure.message)] : parts} />;
}

function Conversation({ set, caseId, position }: { set: string; caseId: string; position: number }) {
  const query = useQuery({ queryKey: ["case", set, caseId], queryFn: () => api().evals.getCase({ set, caseId }) });
  return (
    <Loaded query={query}>
      {({ nodes }) => <Question messages={nodes.slice(0, position).flatMap(({ message }) => message ?? [])} />}
    </Loaded>
  );
}
