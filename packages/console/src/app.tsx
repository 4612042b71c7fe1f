import { Compass } from "lucide-react";
import { Link, Route, Switch, useLocation } from "wouter";
import { AccessPage } from "./access/access-page.tsx";
import { AuditPage } from "./access/audit-page.tsx";
import { AgentPage } from "./agents/agent-page.tsx";
import { AgentsPage } from "./agents/agents-page.tsx";
import { RunPage } from "./evals/run-page.tsx";
import { SetPage } from "./evals/set-page.tsx";
import { SetsPage } from "./evals/sets-page.tsx";
import { OverviewPage } from "./overview/overview-page.tsx";
import { PlanPage } from "./plans/plan-page.tsx";
import { PlansPage } from "./plans/plans-page.tsx";
import { TrialPage } from "./plans/trial-page.tsx";
import { SessionPage } from "./session/session-page.tsx";
import { NewSessionPage } from "./sessions/new-session-page.tsx";
import { SessionsPage } from "./sessions/sessions-page.tsx";
import { DevicePage } from "./shell/device-page.tsx";
import { Shell } from "./shell/shell.tsx";
import { SignedIn } from "./shell/sign-in.tsx";
import { SpendPage } from "./spend/spend-page.tsx";
import { Page } from "./ui/page.tsx";
import { Empty } from "./ui/states.tsx";
import { ApprovalsPage } from "./work/approvals.tsx";
import { DeliveriesPage } from "./work/deliveries-page.tsx";
import { PairingsPage } from "./work/pairings-page.tsx";
import { TasksPage } from "./work/tasks-page.tsx";

export function App() {
  const [path] = useLocation();
  if (path === "/device") {
    return (
      <SignedIn>
        <DevicePage />
      </SignedIn>
    );
  }
  return (
    <SignedIn>
      <Shell>
        <Switch>
          <Route path="/" component={OverviewPage} />
          <Route path="/sessions" component={SessionsPage} />
          <Route path="/sessions/new" component={NewSessionPage} />
          <Route path="/sessions/:id/:tab?">{({ id, tab }) => <SessionPage key={id} id={id} tab={tab} />}</Route>
          <Route path="/agents" component={AgentsPage} />
          <Route path="/agents/:name/:tab?">{({ name, tab }) => <AgentPage key={name} name={name} tab={tab} />}</Route>
          <Route path="/plans" component={PlansPage} />
          <Route path="/plans/:name/:tab?">{({ name, tab }) => <PlanPage key={name} name={name} tab={tab} />}</Route>
          <Route path="/spend" component={SpendPage} />
          <Route path="/trial" component={TrialPage} />
          <Route path="/evals" component={SetsPage} />
          <Route path="/evals/:set">{({ set }) => <SetPage key={set} name={set} />}</Route>
          <Route path="/evals/:set/:id">{({ set, id }) => <RunPage key={id} set={set} id={id} />}</Route>
          <Route path="/approvals" component={ApprovalsPage} />
          <Route path="/tasks" component={TasksPage} />
          <Route path="/pairings" component={PairingsPage} />
          <Route path="/deliveries" component={DeliveriesPage} />
          <Route path={/^\/(?<tab>keys|people)\/?$/}>{({ tab }) => <AccessPage path={`/${tab}`} />}</Route>
          <Route path="/audit" component={AuditPage} />
          <Route component={NotFound} />
        </Switch>
      </Shell>
    </SignedIn>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this address">
        <Link href="/">Go to the overview</Link>
      </Empty>
    </Page>
  );
}
