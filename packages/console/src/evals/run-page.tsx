import { useQuery } from "@tanstack/react-query";
import {
  describeGrading,
  describeOutcomes,
  describeVariant,
  type MeasureRow,
  measureRows,
} from "@turnpike/client/evals";
import { usd } from "@turnpike/client/units";
import type { EvalComparison, EvalRun } from "@turnpike/contracts/eval";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { evalHref } from "../ui/address.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { count, words } from "../ui/format.ts";
import { Badge, Meter, When } from "../ui/marks.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { StepList } from "./step-list.tsx";
import { PROGRESS_MS, RunBadge, toneOfVerdict } from "./verdict.tsx";

/** The difference comes first, because a phone shows only two columns without scrolling. */
const COLUMNS: readonly Column<MeasureRow>[] = [
  { title: "Measure", cell: ({ label }) => label },
  {
    title: "Difference, 95% interval",
    cell: ({ difference, interval }) => (
      <div className="two-lines">
        <strong>{difference}</strong>
        <span className="muted small">{interval}</span>
      </div>
    ),
  },
  { title: "Baseline", look: "number", cell: ({ baseline }) => baseline },
  { title: "Candidate", look: "number", cell: ({ candidate }) => candidate },
];

export function RunPage({ set, id }: { set: string; id: string }) {
  const { isAdmin, mayWrite, key } = useProfile();
  const query = useQuery({
    queryKey: ["run", id],
    queryFn: () => api().evals.getRun({ runId: id }),
    refetchInterval: ({ state }) => (state.data?.status === "running" ? PROGRESS_MS : false),
  });
  const run = query.data;
  const mayCancel = run?.status === "running" && mayWrite && (isAdmin || run.startedBy === key);
  return (
    <Page
      title={id}
      parent={{ href: evalHref(set), label: set }}
      about={
        run && (
          <>
            <RunBadge {...run} /> <When timeMs={run.startedMs} />
          </>
        )
      }
      actions={
        mayCancel && (
          <Confirmed
            label="Cancel run"
            title="Cancel this run?"
            verb="Cancel run"
            isDangerous
            run={() => api().evals.cancelRun({ runId: id })}
          >
            <p className="muted">Its results so far are kept.</p>
          </Confirmed>
        )
      }
    >
      <Loaded query={query}>
        {(loaded) => (
          <>
            {loaded.failure && <Notice tone="warn">The run failed. {loaded.failure.message}</Notice>}
            {loaded.comparison ? <Comparison run={loaded} comparison={loaded.comparison} /> : <Progress run={loaded} />}
            {loaded.notes.map((note) => (
              <Notice key={note}>{note}</Notice>
            ))}
            {loaded.comparison && <StepList run={loaded} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function factsOf({ baseline, candidate, grading }: EvalRun) {
  return [
    { label: "Baseline", value: describeVariant(baseline) },
    { label: "Candidate", value: describeVariant(candidate) },
    { label: "Graded by", value: describeGrading(grading) },
  ];
}

function Progress({ run }: { run: EvalRun }) {
  return (
    <Card title="Progress">
      <p className="row">
        <Meter share={run.stepsDone / run.steps} tone="regular" />
        {count(run.stepsDone)} of {count(run.steps)} steps
      </p>
      <Facts facts={factsOf(run)} />
    </Card>
  );
}

function Comparison({ run, comparison }: { run: EvalRun; comparison: EvalComparison }) {
  const { verdict, explanation, totalCostUsd } = comparison;
  const rows = measureRows(comparison, !!run.grading?.judge);
  const totals = [
    { label: "Steps", value: describeOutcomes(comparison) },
    { label: "Spent", value: usd(totalCostUsd) },
  ];
  return (
    <Card title="Comparison" aside={<Badge tone={toneOfVerdict(verdict)}>{words(verdict)}</Badge>}>
      <p role="status">{explanation}</p>
      <Facts facts={[...factsOf(run), ...totals]} />
      <Table label="Quality, cost and latency" columns={COLUMNS} rows={rows} keyOf={({ label }) => label} />
    </Card>
  );
}
