import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { percent } from "@turnpike/client/units";
import type { Overview } from "@turnpike/contracts/console_service";
import { ChartColumn } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { ProofLinks } from "../proof/proof-links.tsx";
import { BudgetWarning } from "../spend/budgets.tsx";
import {
  CountChart,
  daily,
  FIGURE_COLUMNS,
  figuresKey,
  MODEL_COLUMNS,
  moneyStats,
  SpendChart,
  scoreStat,
  Unpriced,
} from "../ui/figures.tsx";
import { count, counted, words } from "../ui/format.ts";
import { toneOf } from "../ui/marks.tsx";
import { Card, Page, Stats } from "../ui/page.tsx";
import { usePeriod } from "../ui/period.tsx";
import { SavingsCard } from "../ui/savings.tsx";
import { Scripted } from "../ui/scripted.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { HealthCards } from "./health.tsx";

export function OverviewPage() {
  const { seesConfig, tenant } = useProfile();
  const { sinceMs, days, control } = usePeriod();
  const overview = useQuery({
    queryKey: ["overview", sinceMs],
    queryFn: ({ signal }) => api().console.getOverview({ sinceMs }, signal),
    placeholderData: keepPreviousData,
    refetchInterval: 10_000,
  });
  return (
    <Page title="Overview" about={`Every plan of the tenant ${tenant}, by UTC day.`} actions={control}>
      <BudgetWarning />
      <Loaded query={overview}>{(data) => <Traffic overview={data} days={days} />}</Loaded>
      {seesConfig && <HealthCards />}
    </Page>
  );
}

function Traffic({ overview, days }: { overview: Overview; days: readonly number[] }) {
  const { total, dayGroups, models, savings } = overview;
  if (!total?.stages) {
    return (
      <Empty icon={ChartColumn} title="No traffic in this period">
        Send a message with <code>turnpike chat</code>, or look at the <Link href="/sessions">sessions</Link>.
      </Empty>
    );
  }
  const byGroup = Map.groupBy(
    dayGroups.filter(({ stages }) => stages > 0),
    ({ group }) => group,
  );
  const regular = byGroup.get("regular")?.reduce((sum, { stages }) => sum + stages, 0) ?? 0;
  const traffic = [...byGroup]
    .sort(([one], [other]) => other.localeCompare(one))
    .map(([group, rows]) => ({
      label: words(group || "fixed"),
      tone: toneOf(group),
      at: daily(rows, ({ stages }) => stages),
    }));
  return (
    <>
      <Scripted models={models.map(({ model }) => model)} />
      <Stats
        stats={[
          {
            label: "Stages",
            value: count(total.stages),
            note: `${percent(regular / total.stages)} on the regular group`,
          },
          ...moneyStats(total, savings),
          scoreStat(total),
          { label: "Failed stages", value: count(total.failed), note: counted(total.relays, "relay") },
        ]}
      />
      <Unpriced models={overview.unpricedModels} />
      <div className="grid wide">
        <SpendChart days={days} rows={overview.days} />
        {savings && <SavingsCard savings={savings} aside={<ProofLinks />} />}
      </div>
      <div className="grid wide">
        <CountChart label="Traffic" days={days} series={traffic} />
        <CountChart
          label="Failures"
          days={days}
          series={[
            { label: "Failed", tone: "bad", at: daily(overview.days, ({ failed }) => failed) },
            { label: "Relays", tone: "warn", at: daily(overview.days, ({ relays }) => relays) },
          ]}
        />
      </div>
      <Card title="Models">
        <Table label="Models" columns={[...MODEL_COLUMNS, ...FIGURE_COLUMNS]} rows={models} keyOf={figuresKey} />
      </Card>
    </>
  );
}
