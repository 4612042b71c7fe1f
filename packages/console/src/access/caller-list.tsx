import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useParameter } from "../ui/address.ts";
import { count } from "../ui/format.ts";
import { SearchBox } from "../ui/search-box.tsx";
import { Empty } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";

const PAGE_ROWS = 50;

interface CallerListProps<Row> {
  /** "keys" or "people". */
  what: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  /** The text in which a search looks. */
  textOf(row: Row): string;
  /** What to show if there are no rows at all. */
  children: ReactNode;
}

/** A searchable table that draws thousands of callers a page at a time. */
export function CallerList<Row extends { tenant: string; name: string }>({
  what,
  rows,
  columns,
  textOf,
  children,
}: CallerListProps<Row>) {
  const [text, setText] = useParameter("q");
  const [shown, setShown] = useState(PAGE_ROWS);
  if (rows.length === 0) return children;
  const wanted = text.toLowerCase().split(/\s+/);
  const found = rows.filter((row) => wanted.every((word) => textOf(row).toLowerCase().includes(word)));
  return (
    <>
      <search className="row wrap">
        <SearchBox
          label={`Search ${what}`}
          placeholder="Search names, roles and tenants"
          value={text}
          onChange={setText}
        />
        <span className="muted">{`${count(found.length)} of ${count(rows.length)}`}</span>
      </search>
      <div className="callers">
        <Listing
          label={`List of ${what}`}
          columns={columns}
          rows={found.slice(0, shown)}
          keyOf={({ tenant, name }) => `${tenant}/${name}`}
        >
          <Empty icon={Search} title={`No ${what} match`} />
        </Listing>
      </div>
      {found.length > shown && (
        <button type="button" className="button centred" onClick={() => setShown(shown + PAGE_ROWS)}>
          Show more
        </button>
      )}
    </>
  );
}
