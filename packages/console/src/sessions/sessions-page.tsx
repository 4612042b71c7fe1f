import { costOf } from "@turnpike/client/units";
import type { FoundSession } from "@turnpike/contracts/console_service";
import { MessagesSquare, Plus, Search } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { sessionHref, useParameter } from "../ui/address.ts";
import { Segmented } from "../ui/controls.tsx";
import { count } from "../ui/format.ts";
import { Badge, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { More, usePages } from "../ui/paged.tsx";
import { SearchBox, useSettled } from "../ui/search-box.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";

/** The agent filter's option for gateway sessions. It cannot collide, because agent names have no brackets. */
const GATEWAY = "(gateway)";

const SCOPES = [
  { value: "", label: "Names" },
  { value: "messages", label: "Messages" },
];

const COLUMNS: readonly Column<FoundSession>[] = [
  {
    title: "Session",
    look: "main",
    cell: ({ session, snippet }) => (
      <Link href={sessionHref(session?.id ?? "")} className="row-link">
        <strong className="clip">{session?.name || session?.id}</strong>
        <span className="muted clip">{snippet || "No text"}</span>
      </Link>
    ),
  },
  { title: "Agent", cell: ({ session }) => <Badge>{session?.agent || "gateway"}</Badge> },
  { title: "Begun by", look: "minor", cell: ({ begunBy }) => begunBy || "-" },
  { title: "Channel", look: "minor", cell: ({ session }) => session?.conversation?.channel || "api" },
  { title: "Turns", look: "number minor", cell: ({ session }) => count(session?.turns ?? 0) },
  { title: "Cost", look: "number minor", cell: ({ session }) => costOf(session?.spend) },
  { title: "Last active", look: "number", cell: ({ session }) => <When timeMs={session?.updatedMs ?? 0} /> },
];

export function SessionsPage() {
  const { agents, mayWrite, ownSessionsOnly } = useProfile();
  const [text, setText] = useParameter("q");
  const [scope, setScope] = useParameter("in");
  const [agent, setAgent] = useParameter("agent");
  const request = {
    text: useSettled(text),
    inNodes: scope === "messages",
    agent: agent === GATEWAY ? "" : agent || undefined,
  };
  const search = usePages(["sessions", request], (pageToken, signal) =>
    api().console.searchSessions({ ...request, pageToken }, signal),
  );
  const newSession = (
    <Link href="/sessions/new" className="button main">
      <Plus /> New session
    </Link>
  );
  return (
    <Page
      title="Sessions"
      about={
        ownSessionsOnly ? "Those that you began, the most recently active first." : "The most recently active first."
      }
      actions={mayWrite && newSession}
    >
      <search className="row wrap">
        <SearchBox
          label="Search sessions"
          placeholder={request.inNodes ? "Search what was said" : "Search names and ids"}
          value={text}
          onChange={setText}
        />
        <Segmented label="Search in" options={SCOPES} value={request.inNodes ? scope : ""} onChange={setScope} />
        <select aria-label="Agent" value={agent} onChange={({ target }) => setAgent(target.value)}>
          <option value="">All agents</option>
          {[...new Set([...agents, GATEWAY, agent || GATEWAY])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </search>
      <Loaded query={search}>
        {({ pages }) => (
          <Listing
            label="Session list"
            columns={COLUMNS}
            rows={pages.flatMap(({ found }) => found)}
            keyOf={({ session }) => session?.id ?? ""}
          >
            {text || agent ? (
              <Empty icon={Search} title={search.hasNextPage ? "No recent session matches" : "No session matches"}>
                Try fewer letters or another agent{!request.inNodes && ", or search in messages"}.
              </Empty>
            ) : (
              <Empty icon={MessagesSquare} title="No sessions yet">
                {ownSessionsOnly
                  ? "Your conversations over the API or the gateway appear here."
                  : "Every conversation over the API, the gateway or a chat platform appears here."}
              </Empty>
            )}
          </Listing>
        )}
      </Loaded>
      <More of={search}>{text ? "Search older sessions" : "Show older sessions"}</More>
    </Page>
  );
}
