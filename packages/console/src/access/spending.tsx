import { useQuery } from "@tanstack/react-query";
import { usd } from "@turnpike/client/units";
import { spentOfBudget } from "@turnpike/client/usage";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { Badge, Meter } from "../ui/marks.tsx";

const idOf = (tenant: string, name: string) => `${tenant}/${name}`;

/** Reads every caller's budget and its spending this month, and returns the cell that shows one caller's. */
export function useSpending() {
  const { mayOperate: allTenants } = useProfile();
  const budgets = useQuery({
    queryKey: ["spending", "budgets"],
    queryFn: async () => {
      const { budgets } = await api().tenants.listBudgets({ allTenants });
      return new Map(budgets.map((budget) => [idOf(budget.tenant, budget.key), budget]));
    },
  });
  const month = useQuery({
    queryKey: ["spending", "month"],
    queryFn: async () => {
      const from = `${new Date().toISOString().slice(0, 7)}-01`;
      const { rows } = await api().tenants.getUsage({ allTenants, by: ["tenant", "key"], from });
      return new Map(rows.map((row) => [idOf(row.tenant ?? "", row.key ?? ""), row]));
    },
  });
  function cell({ tenant, name }: { tenant: string; name: string }) {
    const budget = budgets.data?.get(idOf(tenant, name));
    if (budget) return <AgainstBudget {...budget} />;
    if (!month.data) return "-";
    const { usd: spent = 0, unpricedCalls } = month.data.get(idOf(tenant, name)) ?? {};
    return <span className="muted">{`${unpricedCalls ? "over " : ""}${usd(spent)} this month`}</span>;
  }
  return { cell, error: budgets.error ?? month.error };
}

function AgainstBudget(budget: BudgetStatus) {
  const { per, share, warnAt, state } = budget;
  const tone = state === "spent" ? "bad" : state === "warning" ? "warn" : "good";
  return (
    <div className="against-budget">
      <span>
        {spentOfBudget(budget)} {per === "day" ? "today" : "this month"}{" "}
        {tone !== "good" && <Badge tone={tone}>{state === "spent" ? "Spent" : "Running out"}</Badge>}
      </span>
      <Meter share={share} mark={warnAt} tone={tone} />
    </div>
  );
}
