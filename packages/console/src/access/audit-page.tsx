import { describeGrant } from "@turnpike/client/limits";
import type { AuditEntry } from "@turnpike/contracts/key";
import { ScrollText, Search } from "lucide-react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { useParameter } from "../ui/address.ts";
import { Badge } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { More, usePages } from "../ui/paged.tsx";
import { useSettled } from "../ui/search-box.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";

const DAY_MS = 86_400_000;

type Row = AuditEntry & { readonly id: number };

const COLUMNS: readonly Column<Row>[] = [
  {
    title: "Action",
    look: "main",
    cell: ({ action, target, failure, role, limits }) => (
      <div className="two-lines">
        <strong className="clip">
          {action} {failure && <Badge tone="bad">{`Failed: ${failure}`}</Badge>}
        </strong>
        <span className="muted clip" title={target}>
          {target}
        </span>
        <span className="muted limits">{describeGrant({ role, limits })}</span>
      </div>
    ),
  },
  { title: "By", cell: ({ actor }) => actor },
  { title: "Tenant", look: "minor", cell: ({ tenant }) => tenant },
  {
    title: "Time (UTC)",
    look: "number",
    cell: ({ timeMs }) => {
      const iso = new Date(timeMs).toISOString();
      return <time dateTime={iso}>{`${iso.slice(0, 10)} ${iso.slice(11, 19)}`}</time>;
    },
  },
];

export function AuditPage() {
  const { isAdmin } = useProfile();
  return (
    <Page title="Audit trail" about="Administrative actions, the newest first. One that failed has a second entry.">
      {isAdmin ? <Trail /> : <Empty icon={ScrollText} title="Only an admin reads the audit trail" />}
    </Page>
  );
}

/** A filter that is kept in the address: its field, and its value once typing has paused. */
function useFilter(name: string, label: string, type = "search") {
  const [value, setValue] = useParameter(name);
  const field = (
    <label key={name} className="field">
      {label}
      <input type={type} value={value} onChange={({ target }) => setValue(target.value)} />
    </label>
  );
  return { field, value: useSettled(value).trim() };
}

function Trail() {
  const { mayOperate } = useProfile();
  const action = useFilter("action", "Action");
  const actor = useFilter("by", "By");
  const target = useFilter("target", "Target");
  const tenant = useFilter("tenant", "Tenant");
  const from = useFilter("from", "From", "date");
  const to = useFilter("to", "To", "date");
  const [failed, setFailed] = useParameter("failed");
  const request = {
    ...{ action: action.value, actor: actor.value, target: target.value, tenant: mayOperate ? tenant.value : "" },
    fromMs: Date.parse(from.value) || 0,
    beforeMs: Date.parse(to.value) + DAY_MS || 0,
    failed: failed !== "",
  };
  const trail = usePages(["audit", request], (pageToken, signal) =>
    api().keys.listAudit({ ...request, pageToken }, signal),
  );
  const isFiltered = Object.values(request).some(Boolean);
  return (
    <>
      <search className="stack">
        <div className="fields">
          {[action, actor, target, ...(mayOperate ? [tenant] : []), from, to].map(({ field }) => field)}
        </div>
        <label className="row toggle">
          <input
            type="checkbox"
            checked={request.failed}
            onChange={({ target }) => setFailed(target.checked ? "1" : "")}
          />
          Only failures
        </label>
      </search>
      <Loaded query={trail}>
        {({ pages }) => {
          const entries = pages.flatMap(({ entries, people }) => {
            const named = (text: string) => text.replace(/person:[^/]+$/, (name) => people[name] ?? name);
            return entries.map((entry) => ({ ...entry, actor: named(entry.actor), target: named(entry.target) }));
          });
          return (
            <div className="callers">
              <Listing
                label="Audit entries"
                columns={COLUMNS}
                rows={entries.map((entry, id) => ({ ...entry, id }))}
                keyOf={({ id }) => id}
              >
                {isFiltered ? (
                  <Empty icon={Search} title={trail.hasNextPage ? "No recent entry matches" : "No entry matches"} />
                ) : (
                  <Empty icon={ScrollText} title="Nothing has been recorded yet" />
                )}
              </Listing>
            </div>
          );
        }}
      </Loaded>
      <More of={trail}>{isFiltered ? "Search older entries" : "Show older entries"}</More>
    </>
  );
}
