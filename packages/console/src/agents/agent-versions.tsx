import { useQuery } from "@tanstack/react-query";
import type { AgentVersion } from "@turnpike/contracts/agent";
import type { AgentInfo } from "@turnpike/contracts/agent_service";
import JSON5 from "json5";
import { api } from "../api/clients.ts";
import { Badge, When } from "../ui/marks.tsx";
import { Loaded } from "../ui/states.tsx";
import { VersionChanges } from "../versions/changes.tsx";
import { RollbackButton } from "../versions/publish.tsx";
import { VersionList } from "../versions/version-list.tsx";

export function AgentVersions({ agent }: { agent: AgentInfo }) {
  const { name } = agent;
  const history = useQuery({ queryKey: ["agent versions", name], queryFn: () => api().agents.listVersions({ name }) });
  return (
    <VersionList query={history}>
      {(version) => <Version key={version.number} agent={agent} version={version} />}
    </VersionList>
  );
}

function Version({
  agent,
  version: { number, restores, author, timeMs },
}: {
  agent: AgentInfo;
  version: AgentVersion;
}) {
  const { name, own, active } = agent;
  const isActive = number === active?.number;
  return (
    <section className="card stack">
      <div className="row wrap">
        <h2>Version {number}</h2>
        {isActive && <Badge tone="good">Active</Badge>}
        <span className="muted grow">
          {restores > 0 && `A copy of version ${restores}. `}
          {own ? `Published by ${author} ` : "Recorded from the config file "}
          <When timeMs={timeMs} />
        </span>
        {own && !isActive && <RollbackButton noun="agent" info={agent} number={number} />}
      </div>
      {number > 1 ? (
        <VersionChanges noun="agent" name={name} fromVersion={number - 1} toVersion={number} />
      ) : (
        <FirstSettings name={name} />
      )}
    </section>
  );
}

function FirstSettings({ name }: { name: string }) {
  const first = useQuery({
    queryKey: ["first agent version", name],
    queryFn: () => api().agents.getVersion({ name, version: 1 }),
    staleTime: "static",
  });
  return (
    <Loaded query={first}>
      {({ settings }) => <pre className="verbatim">{JSON5.stringify(settings, { space: 2, quote: '"' })}</pre>}
    </Loaded>
  );
}
