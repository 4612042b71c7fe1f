import { useQuery } from "@tanstack/react-query";
import { describeVariant } from "@turnpike/client/evals";
import type { EvalRun } from "@turnpike/contracts/eval";
import type { EvalCaseSummary } from "@turnpike/contracts/eval_service";
import { Link, useLocation } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { evalHref, sessionHref } from "../ui/address.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { count, counted } from "../ui/format.ts";
import { When } from "../ui/marks.tsx";
import { Card, Page } from "../ui/page.tsx";
import { More, usePages } from "../ui/paged.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { RunForm } from "./run-form.tsx";
import { PROGRESS_MS, RunBadge } from "./verdict.tsx";

const RUN_COLUMNS: readonly Column<EvalRun>[] = [
  {
    title: "Run",
    look: "main",
    cell: ({ set, id, candidate, baseline }) => (
      <div className="two-lines">
        <Link className="clip" href={evalHref(set, id)}>
          {describeVariant(candidate)}
        </Link>
        <span className="muted clip">against {describeVariant(baseline)}</span>
      </div>
    ),
  },
  { title: "Result", cell: (run) => <RunBadge {...run} /> },
  { title: "Steps", look: "number minor", cell: ({ stepsDone, steps }) => `${count(stepsDone)} of ${count(steps)}` },
  { title: "Started", look: "minor", cell: ({ startedMs }) => <When timeMs={startedMs} /> },
];

export function SetPage({ name }: { name: string }) {
  const { mayWrite, isAdmin, key } = useProfile();
  const [, navigate] = useLocation();
  const query = useQuery({
    queryKey: ["set", name],
    queryFn: () => api().evals.getSet({ set: name }),
    refetchInterval: ({ state }) => (state.data?.runs.some(({ status }) => status === "running") ? PROGRESS_MS : false),
  });
  const set = query.data?.set;
  const mayDelete = !!set && mayWrite && (isAdmin || set.createdBy === key);
  async function remove() {
    await api().evals.deleteSet({ set: name });
    navigate("/evals");
  }
  return (
    <Page
      title={name}
      parent={{ href: "/evals", label: "Evals" }}
      about={set && `${counted(set.cases, "case")}, ${counted(set.steps, "step")}`}
      actions={
        mayDelete && (
          <Confirmed label="Delete set" title={`Delete ${name}?`} verb="Delete" isDangerous run={remove}>
            <p className="muted">Its cases and runs go for good. The sessions that they were copied from stay.</p>
          </Confirmed>
        )
      }
    >
      <Loaded query={query}>
        {({ runs }) => (
          <>
            {mayWrite && <RunForm set={name} steps={set?.steps ?? 0} />}
            {runs.length > 0 && (
              <Card title="Runs">
                <Table label="Runs" columns={RUN_COLUMNS} rows={runs} keyOf={({ id }) => id} />
              </Card>
            )}
            <Cases set={name} mayDelete={mayDelete} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Cases({ set, mayDelete }: { set: string; mayDelete: boolean }) {
  const list = usePages(["cases", set], (pageToken, signal) => api().evals.listCases({ set, pageToken }, signal));
  const columns: Column<EvalCaseSummary>[] = [
    {
      title: "Case",
      look: "main",
      cell: ({ name, sessionId, opening }) => (
        <div className="two-lines">
          <strong className="clip">{sessionId ? <Link href={sessionHref(sessionId)}>{name}</Link> : name}</strong>
          <span className="muted clip">{opening}</span>
        </div>
      ),
    },
    { title: "Steps", look: "number", cell: ({ steps }) => count(steps) },
  ];
  const removal = ({ id: caseId, name }: EvalCaseSummary) => (
    <Confirmed
      label="Remove"
      title={`Remove ${name}?`}
      verb="Remove"
      isDangerous
      run={() => api().evals.deleteCase({ set, caseId })}
    >
      <p className="muted">The case goes for good, with every run's answers to it.</p>
    </Confirmed>
  );
  if (mayDelete) columns.push({ title: "Action", look: "number", cell: removal });
  return (
    <Card title="Cases">
      <Loaded query={list}>
        {({ pages }) => (
          <Table label="Cases" columns={columns} rows={pages.flatMap(({ cases }) => cases)} keyOf={({ id }) => id} />
        )}
      </Loaded>
      <More of={list}>Show more cases</More>
    </Card>
  );
}
