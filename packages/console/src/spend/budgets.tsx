import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { percentSpent, spentOfBudget } from "@turnpike/client/usage";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { count, utcDay } from "../ui/format.ts";
import { Badge, Meter, type Tone } from "../ui/marks.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";

const REFRESH_MS = 30_000;
const PAGE_SIZE = 10;
const STATES: Record<string, string> = { ok: "OK", warning: "Running out", spent: "Spent" };
const TONES: Record<string, Tone> = { ok: "good", warning: "warn", spent: "bad" };

function useBudgets({ tenant = "", allTenants = false } = {}) {
  return useQuery({
    queryKey: ["budgets", tenant, allTenants],
    queryFn: ({ signal }) => api().tenants.listBudgets({ tenant, allTenants }, signal),
    refetchInterval: REFRESH_MS,
  });
}

/** How much of a budget is spent, as a bar and a percentage. */
function BudgetUse({ budget }: { budget: BudgetStatus }) {
  return (
    <span className="score" title={spentOfBudget(budget)}>
      <Meter share={budget.share} tone={TONES[budget.state] ?? "plain"} />
      {percentSpent(budget)}
    </span>
  );
}

const ownerOf = ({ tenant, key, person }: BudgetStatus) => person ?? (key || `Tenant ${tenant}`);

const TENANT_COLUMN: Column<BudgetStatus> = { title: "Tenant", look: "minor", cell: ({ tenant }) => tenant };
const COLUMNS: readonly Column<BudgetStatus>[] = [
  { title: "Budget of", look: "main", cell: (budget) => <div className="clip">{ownerOf(budget)}</div> },
  { title: "Spent", look: "number minor", cell: (budget) => `${spentOfBudget(budget)} a ${budget.per}` },
  { title: "Share", cell: (budget) => <BudgetUse budget={budget} /> },
  {
    title: "State",
    cell: ({ state }) => <Badge tone={TONES[state] ?? "plain"}>{STATES[state] ?? state}</Badge>,
  },
  { title: "Renews", look: "minor", cell: ({ spent }) => utcDay(spent?.endMs ?? 0) },
];

export function BudgetsCard(scope: { tenant: string; allTenants: boolean }) {
  const query = useBudgets(scope);
  const [shown, setShown] = useState(PAGE_SIZE);
  const [sought, setSought] = useState("");
  const all = query.data?.budgets ?? [];
  const found = all.filter((budget) => ownerOf(budget).toLowerCase().includes(sought.trim().toLowerCase()));
  const search = all.length > PAGE_SIZE && (
    <input
      type="search"
      aria-label="Find a budget"
      placeholder="Find a budget"
      value={sought}
      onChange={({ target }) => setSought(target.value)}
    />
  );
  return (
    <Card title="Budgets" aside={search}>
      <Loaded query={query}>
        {() =>
          found.length === 0 ? (
            <p className="muted">{all.length > 0 ? "No budget has that name." : "No budget is set."}</p>
          ) : (
            <Table
              label="Budgets"
              columns={scope.allTenants ? [TENANT_COLUMN, ...COLUMNS] : COLUMNS}
              rows={found.slice(0, shown)}
              keyOf={({ tenant, key }) => `${tenant}/${key}`}
            />
          )
        }
      </Loaded>
      {found.length > shown && (
        <button type="button" className="button centred" onClick={() => setShown(shown + 10 * PAGE_SIZE)}>
          Show more of {count(found.length)}
        </button>
      )}
    </Card>
  );
}

/** Warns of the budgets that the caller can see and that are near their end or spent. It shows nothing otherwise. */
export function BudgetWarning() {
  const low = useBudgets().data?.budgets.filter(({ state }) => state !== "ok") ?? [];
  const [first] = low;
  if (!first) return null;
  return (
    <Notice tone="warn" icon={TriangleAlert}>
      {ownerOf(first)} has spent {percentSpent(first)} of the {first.per}'s budget.{" "}
      {low.length > 1 && `Others that are near their end or spent: ${count(low.length - 1)}. `}
      <Link href="/spend">See the budgets</Link>
    </Notice>
  );
}

/** Warns the caller of its own budget or its tenant's. It asks again whenever `occasion` changes. */
export function OwnBudgetWarning({ occasion }: { occasion: unknown }) {
  const { data } = useQuery({
    queryKey: ["budgets", "own", occasion],
    queryFn: ({ signal }) => api().tenants.getBudget({}, signal),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  const warnings = [data?.caller?.warning, data?.warning].filter(Boolean);
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn" icon={TriangleAlert}>
      {warnings.join(" ")}
    </Notice>
  );
}
