import { useQuery } from "@tanstack/react-query";
import type { AgentInfo } from "@turnpike/contracts/agent_service";
import { Bot } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { usePlans } from "../plans/plans-page.tsx";
import { agentHref } from "../ui/address.ts";
import { counted } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";
import { NewButton } from "../versions/new-button.tsx";
import { DraftBadge } from "../versions/publish.tsx";

export const useAgents = () => useQuery({ queryKey: ["agents"], queryFn: () => api().agents.list({}) });

const COLUMNS: readonly Column<AgentInfo>[] = [
  { title: "Agent", cell: (agent) => <AgentName {...agent} /> },
  { title: "Description", look: "main minor", cell: ({ description }) => <span className="clip">{description}</span> },
  { title: "Runs on", look: "minor", cell: ({ plan }) => plan && <Badge>{plan}</Badge> },
  { title: "State", cell: (agent) => <State {...agent} /> },
];

export function AgentsPage() {
  const { isAdmin } = useProfile();
  const query = useAgents();
  const plan = usePlans().data?.plans.find(({ active }) => active)?.name;
  const taken = query.data?.agents.map(({ name }) => name) ?? [];
  const create = <NewButton noun="agent" taken={taken} settings={plan ? { plan } : {}} hrefOf={agentHref} />;
  return (
    <Page title="Agents" about="A prompt, a plan and tools, with drafts and versions." actions={isAdmin && create}>
      <Loaded query={query}>
        {({ agents }) => (
          <Listing label="Agent list" columns={COLUMNS} rows={agents} keyOf={({ name }) => name}>
            <Empty icon={Bot} title="No agents yet">
              {isAdmin ? "Create one, try its draft in the playground, and publish it." : "An admin can create one."}
            </Empty>
          </Listing>
        )}
      </Loaded>
    </Page>
  );
}

function AgentName({ name, active, own }: AgentInfo) {
  const { isAdmin, seesConfig } = useProfile();
  const content = (
    <>
      <strong>{name}</strong>
      <span className="muted">{active?.number ? `Version ${active.number}` : own && "Not published"}</span>
    </>
  );
  if (!isAdmin || !(own || seesConfig)) return <span className="row-link">{content}</span>;
  return (
    <Link href={agentHref(name)} className="row-link">
      {content}
    </Link>
  );
}

function State({ own, problems, draft }: AgentInfo) {
  const { isAdmin, seesConfig } = useProfile();
  if (!own) return <span className="muted">{seesConfig ? "In the config file" : "The operator's"}</span>;
  if (problems.length > 0) return <Badge tone="bad">{counted(problems.length, "problem")}</Badge>;
  return isAdmin ? <DraftBadge draft={draft} /> : <span className="muted">Published</span>;
}
