import { useQuery } from "@tanstack/react-query";
import type { Pairing } from "@turnpike/contracts/channel";
import { UserCheck } from "lucide-react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { isKind, POLL_MS } from "../api/queries.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { words } from "../ui/format.ts";
import { Badge, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";

const COLUMNS: readonly Column<Pairing>[] = [
  {
    title: "Person",
    look: "main",
    cell: ({ sender, channel, accountId }) => (
      <div className="two-lines">
        <strong className="clip">{sender?.name || sender?.id}</strong>
        <span className="muted clip">
          {sender?.id} on {channel}/{accountId}
        </span>
      </div>
    ),
  },
  { title: "Code", look: "minor", cell: ({ code }) => <code>{code}</code> },
  {
    title: "State",
    cell: ({ status }) => <Badge tone={status === "approved" ? "good" : "warn"}>{words(status)}</Badge>,
  },
  {
    title: "Since",
    look: "minor",
    cell: ({ timeMs, decidedBy }) => (
      <>
        <When timeMs={timeMs} />
        {decidedBy && `, by ${decidedBy}`}
      </>
    ),
  },
  { title: "Action", look: "number", cell: (pairing) => <Decide {...pairing} /> },
];

export function PairingsPage() {
  const { isAdmin } = useProfile();
  return (
    <Page title="Pairings" about="People who wrote to a chat account and are not on its allow list.">
      {isAdmin ? <Pairings /> : <Empty icon={UserCheck} title="Pairings need an admin key" />}
    </Page>
  );
}

function Pairings() {
  const list = useQuery({
    queryKey: ["pairings"],
    // An installation without chat accounts answers "not found", which only means that there are no pairings.
    queryFn: () =>
      api()
        .channels.listPairings({})
        .catch((error) => (isKind(error, "not_found") ? { pairings: [] } : Promise.reject(error))),
    refetchInterval: POLL_MS,
  });
  return (
    <Loaded query={list}>
      {({ pairings }) => (
        <Listing
          label="Pairing requests"
          columns={COLUMNS}
          rows={pairings.toSorted((one, other) => other.timeMs - one.timeMs)}
          keyOf={({ code }) => code}
        >
          <Empty icon={UserCheck} title="Nobody has asked to pair">
            With an account under <code>channels</code>, a stranger who writes to it gets a code, which you approve
            here.
          </Empty>
        </Listing>
      )}
    </Loaded>
  );
}

function Decide({ code, status, sender, channel }: Pairing) {
  const who = `${sender?.id} on ${channel}`;
  return status === "approved" ? (
    <Confirmed
      label="Revoke"
      title={`Revoke ${who}?`}
      verb="Revoke"
      isDangerous
      run={() => api().channels.revokePairing({ code })}
    >
      <p className="muted">Their messages no longer reach an agent. Their sessions stay.</p>
    </Confirmed>
  ) : (
    <Confirmed
      label="Approve"
      button={{ className: "button main" }}
      title={`Approve ${who}?`}
      verb="Approve"
      run={() => api().channels.approvePairing({ code })}
    >
      <p className="muted">
        They can then talk to the account in direct chats. Anybody can choose any name, so check that their code is{" "}
        <code>{code}</code>.
      </p>
    </Confirmed>
  );
}
