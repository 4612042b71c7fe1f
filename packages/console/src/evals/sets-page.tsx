import { useQuery } from "@tanstack/react-query";
import type { EvalSet } from "@turnpike/contracts/eval";
import { FlaskConical } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { evalHref } from "../ui/address.ts";
import { count } from "../ui/format.ts";
import { When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";

const COLUMNS: readonly Column<EvalSet>[] = [
  { title: "Set", look: "main", cell: ({ name }) => <Link href={evalHref(name)}>{name}</Link> },
  { title: "Cases", look: "number", cell: ({ cases }) => count(cases) },
  { title: "Steps", look: "number", cell: ({ steps }) => count(steps) },
  { title: "Created", look: "minor", cell: ({ createdMs }) => <When timeMs={createdMs} /> },
];

export function SetsPage() {
  const list = useQuery({ queryKey: ["sets"], queryFn: () => api().evals.listSets({}) });
  return (
    <Page title="Evals" about="Regression sets: recorded conversations on which to test a change before it is live.">
      <Loaded query={list}>
        {({ sets }) => (
          <Listing label="Regression sets" columns={COLUMNS} rows={sets} keyOf={({ name }) => name}>
            <Empty icon={FlaskConical} title="No regression sets yet">
              Open a <Link href="/sessions">session</Link> and add it to a set, or import a file with{" "}
              <code>turnpike eval add SET FILE</code>.
            </Empty>
          </Listing>
        )}
      </Loaded>
    </Page>
  );
}
