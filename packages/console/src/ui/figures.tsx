// Charts, statistics and table columns that the overview and a plan's report share.
import { costOf, percent, usd } from "@turnpike/client/units";
import type { Figures } from "@turnpike/contracts/report";
import type { ComponentProps } from "react";
import { DayChart, Legend, type Series } from "./day-chart.tsx";
import { compact, count, duration } from "./format.ts";
import { GroupBadge, Score } from "./marks.tsx";
import { Card, type Stat } from "./page.tsx";
import { Notice } from "./states.tsx";
import type { Column } from "./table.tsx";

/** Returns a function that looks up one figure by day. For a day without stages, it returns `otherwise`. */
export function daily(
  rows: readonly Figures[],
  read: (row: Figures) => number | undefined,
  { otherwise }: { otherwise?: number } = { otherwise: 0 },
): Series["at"] {
  const byDay = new Map(rows.map((row) => [row.dayMs, read(row)]));
  return (dayMs) => (byDay.has(dayMs) ? byDay.get(dayMs) : otherwise);
}

const savedUsd = ({ costUsd, allPrimaryCostUsd }: Figures) =>
  costUsd === undefined || allPrimaryCostUsd === undefined ? undefined : allPrimaryCostUsd - costUsd;

export function ChartCard(chart: ComponentProps<typeof DayChart>) {
  return (
    <Card title={chart.label} aside={<Legend series={chart.series} />}>
      <DayChart {...chart} />
    </Card>
  );
}

export function CountChart(chart: Pick<ComponentProps<typeof DayChart>, "label" | "days" | "series">) {
  return <ChartCard {...chart} format={(value = 0) => compact(value)} least={2} />;
}

export function SpendChart({ days, rows }: { days: readonly number[]; rows: readonly Figures[] }) {
  const saved = daily(rows, savedUsd);
  const series: Series[] = [
    { label: "Spent", tone: "plain", at: daily(rows, ({ spend }) => spend?.knownCostUsd) },
    { label: "Saved", tone: "saved", at: (day) => saved(day) && Math.max(0, saved(day) ?? 0) },
  ];
  return <ChartCard label="Spend and savings" days={days} series={series} format={usd} />;
}

export function moneyStats(total: Figures): Stat[] {
  const { spend, saving, allPrimaryCostUsd } = total;
  const tokens = spend ? spend.inputTokens + spend.outputTokens : 0;
  const cached = spend?.cacheReadTokens
    ? `, ${percent(spend.cacheReadTokens / spend.inputTokens)} of input cached`
    : "";
  return [
    { label: "Spend", value: costOf(spend), note: `${compact(tokens)} tokens${cached}` },
    {
      label: saving !== undefined && saving < 0 ? "Extra cost" : "Saved",
      value: saving === undefined ? "unknown" : percent(Math.abs(saving)),
      note: saving === undefined ? "Needs prices and tokens" : `of ${usd(allPrimaryCostUsd)} on primary alone`,
    },
  ];
}

export const MODEL_COLUMNS: readonly Column<Figures>[] = [
  {
    title: "Model",
    cell: ({ model, reasoning }) =>
      model ? <code>{reasoning ? `${model} (${reasoning})` : model}</code> : <span className="muted">No answer</span>,
  },
  { title: "Group", cell: ({ group }) => <GroupBadge group={group} /> },
];

export const FIGURE_COLUMNS: readonly Column<Figures>[] = [
  { title: "Stages", look: "number", cell: ({ stages }) => count(stages) },
  { title: "Share", look: "number minor", cell: ({ share }) => percent(share) },
  { title: "Score", look: "number", cell: ({ competence }) => <Score value={competence} /> },
  { title: "Rated", look: "number minor", cell: ({ coverage }) => percent(coverage) },
  { title: "Relays", look: "number minor", cell: ({ relays }) => count(relays) },
  { title: "First token", look: "number minor", cell: ({ meanFirstTokenMs }) => duration(meanFirstTokenMs) },
  { title: "Cost", look: "number", cell: ({ spend }) => costOf(spend) },
];

export const figuresKey = ({ category, group, model, reasoning, version }: Figures) =>
  JSON.stringify([category, group, model, reasoning, version]);

export function Unpriced({ models }: { models: readonly string[] }) {
  if (models.length === 0) return null;
  return (
    <Notice tone="warn">
      No price is known for {models.join(", ")}, so some costs are unknown. Set one under <code>providers</code> in the
      config.
    </Notice>
  );
}
