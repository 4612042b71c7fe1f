import type { ReportRequest } from "@turnpike/contracts/evidence_service";
import type { Figures, Percentiles, Report, Suggestion } from "@turnpike/contracts/report";
import { columnText, type RowOf, reportTallies, type Sql } from "../store/index.ts";
import { DIVISIONS, divide, figuresOf, type PricedTally, priced, sumOf } from "./figures.ts";
import { firstModel, type PlanFacts } from "./plan-facts.ts";
import { Pricing } from "./pricing.ts";
import { scopeOf } from "./scope.ts";
import { MIN_SESSIONS, suggest } from "./suggestion.ts";

interface Bucket {
  readonly bucket: number;
  readonly stages: number;
}

export async function readReport(sql: Sql, tenant: string, request: ReportRequest, facts: PlanFacts): Promise<Report> {
  const scope = () => scopeOf(sql, tenant, request);
  const histogram = (metric: string) => sql<Bucket[]>`
    select bucket, sum(stages) as stages from histograms
    where ${scope()} and metric = ${metric} group by bucket order by bucket`;
  const [tallies, firstTokens, durations] = await Promise.all([
    // Costs are fractions, so they are added in a fixed order.
    sql<RowOf<typeof reportTallies>[]>`
      select * from report_tallies where ${scope()}
      order by ${sql.unsafe(Object.keys(reportTallies.key).join(", "))}`,
    histogram("first_token_ms"),
    histogram("duration_ms"),
  ]);
  const pricing = new Pricing(facts);
  const lines = tallies.map((tally) => priced({ ...tally, version: Number(tally.version) }, facts, pricing));
  const allStages = sumOf(lines, "stages");
  const by = (labelsOf: (line: PricedTally) => Partial<Figures>) =>
    divide(lines, labelsOf).map(([labels, shared]) => figuresOf(shared, allStages, labels));
  const reasons = divide(
    lines.filter(({ stages }) => stages > 0),
    ({ selected_group, reason }) => ({ group: selected_group, reason }),
  );
  const isOfActive = request.version === 0 || request.version === facts.activeVersion;
  return {
    plan: request.plan,
    total: figuresOf(lines, allStages),
    groups: by(DIVISIONS.groups),
    categories: by(DIVISIONS.categories),
    models: by(DIVISIONS.models),
    versions: by(DIVISIONS.versions),
    days: by(DIVISIONS.days),
    reasons: reasons.map(([labels, shared]) => ({ ...labels, stages: sumOf(shared, "stages") })),
    firstTokenMs: percentilesOf(firstTokens),
    durationMs: percentilesOf(durations),
    unpricedModels: pricing.unpriced(),
    suggestions: isOfActive ? await readSuggestions(sql, tenant, request, facts, lines) : [],
  };
}

function percentilesOf(buckets: readonly Bucket[]): Percentiles | undefined {
  const all = buckets.reduce((sum, { stages }) => sum + stages, 0);
  const at = (percent: number) => {
    let seen = 0;
    for (const { bucket, stages } of buckets) {
      seen += stages;
      if (seen * 100 >= all * percent) return bucket;
    }
    return 0;
  };
  return all === 0 ? undefined : { p50: at(50), p95: at(95) };
}

async function readSuggestions(
  sql: Sql,
  tenant: string,
  request: ReportRequest,
  { versions, activeVersion: version }: PlanFacts,
  lines: readonly PricedTally[],
): Promise<Suggestion[]> {
  const plan = versions[version - 1]?.plan;
  // Without a decider, or with one that picks the group itself, no threshold applies.
  if (!plan?.decider || plan.decider.protocol === "custom") return [];
  const suggestions = plan.categories
    .filter((category) => firstModel(category, "primary"))
    .map(async (category) => {
      const id = columnText(category.id);
      const scope = () => sql`${scopeOf(sql, tenant, { ...request, version })} and category = ${id}`;
      const regular = lines.filter(
        (line) => line.version === version && line.category === id && line.ran_group === "regular",
      );
      const [scores] = await sql<{ scored: number; passed: number }[]>`
        select coalesce(sum(stages), 0) as scored,
               coalesce(sum(stages) filter (where bucket >= ${Math.round(category.floor * 1000)}), 0) as passed
        from histograms where ${scope()} and metric = 'regular_score'`;
      const record = { answered: sumOf(regular, "answered"), scored: 0, passed: 0, ...scores };
      return suggest(category, record, async () => {
        // Each query stops at its first row, where counting them all would read every stage.
        const sessions: string[] = [];
        while (sessions.length < MIN_SESSIONS) {
          const [found] = await sql<{ session_id: string }[]>`
            select session_id from stages
            where ${scope()} and scored_group = 'regular' and session_id <> all(${sessions}::text[]) limit 1`;
          if (!found) return false;
          sessions.push(found.session_id);
        }
        return true;
      });
    });
  return Promise.all(suggestions);
}
