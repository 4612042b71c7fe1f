import { useQuery } from "@tanstack/react-query";
import { describeLimits } from "@turnpike/client/limits";
import type { Person } from "@turnpike/contracts/person_service";
import { Users } from "lucide-react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import type { Column } from "../ui/table.tsx";
import { CallerList } from "./caller-list.tsx";
import { LimitFields, limitsIn } from "./limit-fields.tsx";
import type { Report } from "./outcome.tsx";
import { useSpending } from "./spending.tsx";

export function People({ report }: { report: Report }) {
  const list = useQuery({ queryKey: ["people"], queryFn: () => api().people.list({}) });
  const spending = useSpending();
  const columns: Column<Person>[] = [
    {
      title: "Person",
      look: "main",
      cell: ({ displayName, role, group, tenant, limits, blocked }) => (
        <div className="two-lines">
          <strong className="clip">
            {displayName} {blocked && <Badge tone="bad">Blocked</Badge>}
          </strong>
          <span className="muted clip">{role ? `${role} · ${tenant} · group ${group}` : "No group gives access"}</span>
          <span className="muted limits">{describeLimits(limits)}</span>
        </div>
      ),
    },
    { title: "Spend", cell: spending.cell },
    {
      title: "Last sign-in",
      look: "minor",
      cell: ({ lastSignInMs }) => (lastSignInMs ? <When timeMs={lastSignInMs} /> : "-"),
    },
    { title: "Sign-ins", look: "number minor", cell: ({ signIns }) => signIns },
    { title: "Actions", look: "number", cell: (person) => <PersonActions person={person} report={report} /> },
  ];
  return (
    <Loaded query={list}>
      {({ people }) => (
        <>
          <Problem error={spending.error} />
          <CallerList
            what="people"
            rows={people}
            columns={columns}
            textOf={({ displayName, fullName, role, group, tenant }) =>
              `${displayName} ${fullName} ${role} ${group} ${tenant}`
            }
          >
            <Empty icon={Users} title="Nobody has signed in">
              With <code>signIn</code> in the config, people sign in through your identity provider and appear here.
            </Empty>
          </CallerList>
        </>
      )}
    </Loaded>
  );
}

function PersonActions({ person, report }: { person: Person; report: Report }) {
  const { name, displayName: who, role, ownLimits, blocked, signIns } = person;
  const isOwn = useProfile().key === name;
  async function setLimits(fields: FormData) {
    const changed = await api().people.setLimits({ name, limits: limitsIn(fields) });
    report(`The limits of ${who} are now: ${describeLimits(changed.limits) || "none"}.`);
  }
  const doing = (method: "signOut" | "block" | "unblock", done: string) => async () => {
    await api().people[method]({ name });
    report(done);
  };
  return (
    <div className="row end">
      <Confirmed label="Limits" title={`Limits of ${who}`} verb="Save" run={setLimits}>
        <p className="muted">Each limit that you set takes the place of their group's.</p>
        <LimitFields limits={ownLimits} unset="The group's" unsetPeriod="The group's" isUser={role === "user"} />
      </Confirmed>
      <Confirmed
        label="Sign out"
        button={{ disabled: signIns === 0 }}
        title={`Sign ${who} out?`}
        verb="Sign out"
        run={doing("signOut", `Signed ${who} out.`)}
      >
        <p className="muted">This ends their sign-in in every browser and terminal. They may sign in again.</p>
      </Confirmed>
      {blocked ? (
        <Confirmed label="Unblock" title={`Unblock ${who}?`} verb="Unblock" run={doing("unblock", `Unblocked ${who}.`)}>
          <p className="muted">They may sign in again, with what their group gives them.</p>
        </Confirmed>
      ) : (
        <Confirmed
          label="Block"
          title={`Block ${who}?`}
          verb="Block"
          isDangerous
          run={doing("block", `Blocked ${who}.`)}
        >
          <p className="muted">
            {isOwn ? "This is you. You are" : "They are"} signed out, and refused until an admin lifts the block. So is
            every dependent key. No session is deleted.
          </p>
        </Confirmed>
      )}
    </div>
  );
}
