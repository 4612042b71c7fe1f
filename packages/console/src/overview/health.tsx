import { useQuery } from "@tanstack/react-query";
import type { ModelHealth, ProjectionLag } from "@turnpike/contracts/console_service";
import { api } from "../api/clients.ts";
import { POLL_MS } from "../api/queries.ts";
import { count, counted, duration, fromNow, words } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

/** Projections count as behind at this lag, which is also when a read stops waiting for them. */
const BEHIND_MS = 5000;

export function HealthCards() {
  const health = useQuery({
    queryKey: ["health"],
    queryFn: () => api().console.getHealth({}),
    refetchInterval: POLL_MS,
  });
  return (
    <Loaded query={health}>
      {({ providers, queues, lag }) => (
        <div className="grid">
          <Card title="Provider health">
            <ul className="facts">
              {providers?.models.map((model) => (
                <Model key={model.model} {...model} />
              ))}
              {providers?.models.length === 0 && <li className="muted">No plan or agent names a model.</li>}
              {!providers && (
                <li>
                  No turn-runner answers. <Badge tone="bad">Unknown</Badge>
                </li>
              )}
            </ul>
          </Card>
          <Card title="Queue depth">
            <ul className="facts">
              {queues.map(({ name, items }) => (
                <li key={name}>
                  {words(name.toLowerCase())} <strong>{count(items)}</strong>
                </li>
              ))}
            </ul>
          </Card>
          <Lag lag={lag} />
        </div>
      )}
    </Loaded>
  );
}

function Model({ model, problem, cooldownUntilMs }: ModelHealth) {
  const isCooling = cooldownUntilMs > Date.now();
  return (
    <li>
      <code className="clip">{model}</code>
      {problem ? (
        <Badge tone={isCooling || !cooldownUntilMs ? "bad" : "warn"}>
          {isCooling ? "Cooling down" : cooldownUntilMs ? "Last call failed" : "Unusable"}
        </Badge>
      ) : (
        <Badge tone="good">No faults</Badge>
      )}
      {problem && (
        <p className="muted small">
          {cooldownUntilMs ? `Error class: ${problem}` : problem}
          {isCooling && `. The cooldown ends ${fromNow(cooldownUntilMs)}.`}
        </p>
      )}
    </li>
  );
}

function Lag({ lag }: { lag: ProjectionLag | undefined }) {
  if (!lag) {
    return (
      <Card title="Projection lag" aside={<Badge tone="bad">Unknown</Badge>}>
        <p className="muted">Postgres cannot be read. Turns go on, and their history appears once it is back.</p>
      </Card>
    );
  }
  const isBehind = lag.ageMs > BEHIND_MS;
  return (
    <Card
      title="Projection lag"
      aside={<Badge tone={isBehind ? "warn" : "good"}>{isBehind ? "Behind" : "Up to date"}</Badge>}
    >
      <div>
        <p className="figure">{lag.commits > 0 ? duration(lag.ageMs) : "None"}</p>
        <p className="muted small">
          {lag.commits > 0
            ? `Postgres is ${counted(lag.commits, "commit")} behind the log.`
            : "Postgres has every commit of the log."}
        </p>
      </div>
    </Card>
  );
}
