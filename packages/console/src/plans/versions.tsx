import { useQuery } from "@tanstack/react-query";
import type { PlanVersion } from "@turnpike/contracts/plan";
import type { PlanInfo } from "@turnpike/contracts/plan_service";
import JSON5 from "json5";
import { api } from "../api/clients.ts";
import { Move } from "../proof/autopilot.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { VersionChanges } from "../versions/changes.tsx";
import { RollbackButton } from "../versions/publish.tsx";
import { VersionList } from "../versions/version-list.tsx";
import { usePlanRights } from "./rights.ts";

export function Versions({ plan }: { plan: PlanInfo }) {
  const { name } = plan;
  const history = useQuery({ queryKey: ["versions", name], queryFn: () => api().plans.listVersions({ name }) });
  return (
    <VersionList query={history}>
      {(version) => <Version key={version.number} plan={plan} version={version} />}
    </VersionList>
  );
}

function Version({ plan, version }: { plan: PlanInfo; version: PlanVersion }) {
  const { name, active } = plan;
  const { mayEdit } = usePlanRights(plan);
  const { number, restores, author, source, timeMs, settings, move, tunedFrom } = version;
  const isActive = number === active?.number;
  let origin = source === "file" ? "From the config file" : "From a draft";
  if (move) origin = tunedFrom ? `Tuned from version ${tunedFrom}` : "A move";
  if (restores) origin = `A copy of version ${restores}`;
  return (
    <section className="card stack">
      <div className="row wrap">
        <h2>Version {number}</h2>
        {isActive && <Badge tone="good">Active</Badge>}
        <span className="muted grow">
          {origin}, published {author && `by ${author} `}
          <When timeMs={timeMs} />
        </span>
        {mayEdit && !isActive && <RollbackButton noun="plan" info={plan} number={number} />}
      </div>
      {move && <Move {...move} />}
      {number > 1 ? (
        <VersionChanges noun="plan" name={name} fromVersion={number - 1} toVersion={number} />
      ) : (
        <pre className="verbatim">{JSON5.stringify(settings, { space: 2, quote: '"' })}</pre>
      )}
    </section>
  );
}
