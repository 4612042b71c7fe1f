import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { usd } from "@turnpike/client/units";
import { caveatsOf, costOfRow } from "@turnpike/client/usage";
import { UsageRow } from "@turnpike/contracts/tenant";
import { Wallet } from "lucide-react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { useParameter } from "../ui/address.ts";
import { Select } from "../ui/controls.tsx";
import { ChartCard } from "../ui/figures.tsx";
import { compact, count } from "../ui/format.ts";
import { Page, Stats } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Breakdown, type Scope } from "./breakdown.tsx";
import { BudgetsCard } from "./budgets.tsx";
import { chartDays, useSpendPeriod } from "./period.tsx";

/** No tenant's name has a space. */
const ALL_TENANTS = "All tenants";

export function SpendPage() {
  const profile = useProfile();
  const { from, to, presets, fields } = useSpendPeriod();
  const [chosen, choose] = useParameter("tenant");
  const shown = (profile.mayOperate && chosen) || profile.tenant;
  const allTenants = shown === ALL_TENANTS;
  const scope = { tenant: allTenants ? "" : shown, allTenants, from, to };
  const daily = useQuery({
    queryKey: ["usage", scope],
    queryFn: async ({ signal }) => ({ scope, ...(await api().tenants.getUsage({ ...scope, by: ["day"] }, signal)) }),
    placeholderData: keepPreviousData,
  });
  const whose = allTenants ? "every tenant" : `the tenant ${shown}`;
  const about = `What ${profile.ownSessionsOnly ? "your model calls" : `the model calls of ${whose}`} cost, by UTC day.`;
  return (
    <Page title="Spend" about={about} actions={presets}>
      <div className="row wrap">
        {fields}
        {profile.mayOperate && <TenantSelect value={shown} onChange={choose} />}
      </div>
      <Loaded query={daily}>{({ scope, rows }) => <Spending scope={scope} days={rows} />}</Loaded>
      <BudgetsCard tenant={scope.tenant} allTenants={allTenants} />
    </Page>
  );
}

function TenantSelect({ value, onChange }: { value: string; onChange(value: string): void }) {
  const { tenant: own } = useProfile();
  const { data } = useQuery({
    queryKey: ["usage", "tenants"],
    queryFn: ({ signal }) => api().tenants.getUsage({ allTenants: true, by: ["tenant"] }, signal),
  });
  const tenants = data?.rows.map(({ tenant = "" }) => tenant) ?? [];
  return <Select label="Tenant" options={[ALL_TENANTS, own, ...tenants]} value={value} onChange={onChange} />;
}

function Spending({ scope, days }: { scope: Scope; days: readonly UsageRow[] }) {
  if (days.length === 0) return <Empty icon={Wallet} title="No model calls in this period" />;
  const total = UsageRow.create();
  for (const field of ["calls", "inputTokens", "outputTokens", "usd", "unpricedCalls"] as const) {
    total[field] = days.reduce((sum, row) => sum + row[field], 0);
  }
  const byDay = new Map(days.map((row) => [Date.parse(row.day ?? ""), row]));
  const costOn = (dayMs: number) => {
    const row = byDay.get(dayMs);
    return row?.calls && row.unpricedCalls === row.calls ? undefined : (row?.usd ?? 0);
  };
  return (
    <>
      <Stats
        stats={[
          { label: "Cost", value: costOfRow(total) },
          { label: "Model calls", value: count(total.calls) },
          { label: "Input tokens", value: compact(total.inputTokens) },
          { label: "Output tokens", value: compact(total.outputTokens) },
        ]}
      />
      {caveatsOf(days).map((caveat) => (
        <p key={caveat} className="muted small">
          {caveat}
        </p>
      ))}
      <ChartCard
        label="Cost by day"
        days={chartDays(scope.from || (days[0]?.day ?? ""), scope.to || (days.at(-1)?.day ?? ""))}
        series={[{ label: "Spent", tone: "plain", at: costOn }]}
        format={usd}
      />
      <Breakdown scope={scope} totalUsd={total.usd} />
    </>
  );
}
