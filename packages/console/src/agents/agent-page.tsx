import { useQuery } from "@tanstack/react-query";
import type { AgentInfo } from "@turnpike/contracts/agent_service";
import JSON5 from "json5";
import { api } from "../api/clients.ts";
import { agentHref } from "../ui/address.ts";
import { Badge } from "../ui/marks.tsx";
import { Card, Page, Tabs } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { DraftEditor } from "../versions/draft-editor.tsx";
import { DraftBadge, RetireButton } from "../versions/publish.tsx";
import { AgentForm } from "./agent-form.tsx";
import { AgentVersions } from "./agent-versions.tsx";
import { Playground } from "./playground.tsx";

const VIEWS = [
  { tab: "", label: "Settings", View: AgentSettings },
  { tab: "playground", label: "Playground", View: Playground },
  { tab: "versions", label: "Versions", View: AgentVersions },
] as const;

export function AgentPage({ name, tab = "" }: { name: string; tab: string | undefined }) {
  const query = useQuery({ queryKey: ["agent", name], queryFn: () => api().agents.get({ name }) });
  const agent = query.data;
  const view = VIEWS.find((one) => one.tab === tab) ?? VIEWS[0];
  const tabs = VIEWS.map((one) => ({ label: one.label, href: agentHref(name, one.tab), current: one === view }));
  return (
    <Page
      fills={view.tab === "playground"}
      title={name}
      parent={{ href: "/agents", label: "Agents" }}
      about={
        agent && (
          <>
            {agent.active ? (
              <Badge tone="good">Version {agent.active.number} is active</Badge>
            ) : (
              <Badge>Not published</Badge>
            )}
            {agent.own ? <DraftBadge draft={agent.draft} /> : <span>In the config file</span>}
          </>
        )
      }
      actions={agent?.own && agent.active && view.tab !== "playground" && <RetireButton noun="agent" info={agent} />}
      tabs={<Tabs tabs={tabs} />}
    >
      <Loaded query={query}>{(info) => <view.View agent={info} />}</Loaded>
    </Page>
  );
}

function AgentSettings({ agent }: { agent: AgentInfo }) {
  const { own, active, problems } = agent;
  if (own) {
    return (
      <DraftEditor noun="agent" info={agent} Form={AgentForm}>
        {problems.map((problem) => (
          <Notice key={problem} tone="warn">
            Version {active?.number} does not get all that it asks for. {problem}
          </Notice>
        ))}
      </DraftEditor>
    );
  }
  return (
    <Card title="Settings">
      <Notice>
        This agent changes when the operator's config file does, and each change is recorded as a version.
      </Notice>
      {active?.settings && <pre className="verbatim">{JSON5.stringify(active.settings, { space: 2, quote: '"' })}</pre>}
    </Card>
  );
}
