import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { percent } from "@turnpike/client/units";
import { costOfRow, csvOptions, fieldsOf } from "@turnpike/client/usage";
import type { GetUsageRequest, UsageRow } from "@turnpike/contracts/tenant";
import { Download } from "lucide-react";
import { api } from "../api/clients.ts";
import { download } from "../session/download.ts";
import { useParameter } from "../ui/address.ts";
import { Select } from "../ui/controls.tsx";
import { compact, count, counted } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";

export type Scope = Pick<GetUsageRequest, "tenant" | "allTenants" | "from" | "to">;

const LABELS = {
  person: "Person",
  key: "Key",
  user: "End user",
  agent: "Agent",
  model: "Model",
  plan: "Plan",
  purpose: "Purpose",
  day: "Day",
  tenant: "Tenant",
} as const;
type Field = keyof typeof LABELS;

const FIELDS = Object.keys(LABELS) as Field[];
const NOTHING = "Nothing";
const SHOWN_ROWS = 100;
/** Without it, Excel takes a CSV file's text to be in the computer's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";

/** The period's spending by one or two fields, the dearest first, and all of it as CSV. */
export function Breakdown({ scope, totalUsd }: { scope: Scope; totalUsd: number }) {
  const [chosen, choose] = useParameter("by");
  const known = [...new Set(chosen.split(",").flatMap((name) => FIELDS.filter((field) => field === name)))];
  const [first = "key", second] = known;
  const by = second ? [first, second] : [first];
  const usage = useQuery({
    queryKey: ["usage", scope, by],
    // The rows that stay on show while others load must keep their own columns.
    queryFn: async ({ signal }) => {
      const { rows } = await api().tenants.getUsage({ ...scope, by, top: SHOWN_ROWS + 1 }, signal);
      return { by: fieldsOf(rows, by), rows };
    },
    placeholderData: keepPreviousData,
  });
  const saving = useMutation({ mutationFn: () => saveCsv(scope, by) });
  const chooseLabels = (...labels: string[]) =>
    choose(labels.flatMap((label) => FIELDS.filter((field) => LABELS[field] === label)).join());
  const [firstLabel, secondLabel] = [LABELS[first], second ? LABELS[second] : NOTHING];
  const labels = Object.values(LABELS);
  const button = (
    <button type="button" className="button" disabled={saving.isPending} onClick={() => saving.mutate()}>
      <Download />
      Download CSV
    </button>
  );
  return (
    <Card title="Breakdown" aside={button}>
      <div className="row wrap">
        <Select
          label="Group by"
          options={labels}
          value={firstLabel}
          onChange={(label) => chooseLabels(label, secondLabel)}
        />
        <Select
          label="Then by"
          options={[NOTHING, ...labels.filter((label) => label !== firstLabel)]}
          value={secondLabel}
          onChange={(label) => chooseLabels(firstLabel, label)}
        />
      </div>
      <Problem error={saving.error} />
      {saving.data && (
        <p role="status" className="muted small">
          {saving.data}
        </p>
      )}
      <Loaded query={usage}>
        {({ by, rows }) => (
          <>
            <Table
              label="Breakdown"
              columns={columnsOf(by, totalUsd)}
              rows={rows.slice(0, SHOWN_ROWS)}
              keyOf={(row) => JSON.stringify([row.personKey, ...by.map((field) => row[field])])}
            />
            {rows.length > SHOWN_ROWS && (
              <p className="muted small">
                These are the {SHOWN_ROWS} rows with the highest cost. The CSV has them all.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function columnsOf(by: readonly Field[], totalUsd: number): Column<UsageRow>[] {
  const nameOf = (row: UsageRow, field: Field) => (field === "key" && row.person) || row[field];
  return [
    ...by.map((field, index) => ({
      title: LABELS[field],
      look: index === by.length - 1 ? "main" : "",
      cell(row: UsageRow) {
        const name = nameOf(row, field);
        return (
          <div className={name ? "clip" : "muted"} title={name}>
            {name || "None"}
          </div>
        );
      },
    })),
    { title: "Calls", look: "number minor", cell: ({ calls }) => count(calls) },
    { title: "Input", look: "number minor", cell: ({ inputTokens }) => compact(inputTokens) },
    { title: "Output", look: "number minor", cell: ({ outputTokens }) => compact(outputTokens) },
    { title: "Share", look: "number minor", cell: ({ usd }) => percent(totalUsd ? usd / totalUsd : undefined) },
    { title: "Cost", look: "number", cell: costOfRow },
  ];
}

/** Returns what to tell the user. */
async function saveCsv(scope: Scope, by: Field[]): Promise<string> {
  const [{ rows }, { stringify }] = await Promise.all([
    api().tenants.getUsage({ ...scope, by }),
    import("csv-stringify/browser/esm/sync"),
  ]);
  const name = `${["spend", ...by, scope.from, scope.to].filter(Boolean).join("_")}.csv`;
  download(name, [BYTE_ORDER_MARK, stringify(rows, csvOptions(rows, by))]);
  return `Downloaded ${counted(rows.length, "row")} as ${name}.`;
}
