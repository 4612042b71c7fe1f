import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useId, useState } from "react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { evalHref } from "../ui/address.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { Problem } from "../ui/states.tsx";

/** A button that copies a session into a regression set. */
export function AddToSet({ sessionId }: { sessionId: string }) {
  const [addedTo, setAddedTo] = useState("");
  const { mayWrite, ownSessionsOnly } = useProfile();
  if (!mayWrite || ownSessionsOnly) return null;
  async function add(fields: FormData) {
    const set = String(fields.get("set")).trim();
    const { refused } = await api().evals.addCases({ set, sessionIds: [sessionId] });
    if (refused[0]) throw new Error(refused[0]);
    setAddedTo(set);
  }
  const label = (
    <>
      <FlaskConical /> Add to a set
    </>
  );
  return (
    <>
      {addedTo && (
        <span role="status">
          Added to <Link href={evalHref(addedTo)}>{addedTo}</Link>
        </span>
      )}
      <Confirmed label={label} title="Add this session to a regression set" verb="Add" run={add}>
        <SetField />
        <p className="muted">The active branch is copied as it is now. The copy is erased with the session.</p>
      </Confirmed>
    </>
  );
}

function SetField() {
  const listId = useId();
  const list = useQuery({ queryKey: ["sets"], queryFn: () => api().evals.listSets({}) });
  return (
    <>
      <label className="field">
        Set, new or existing
        <input name="set" required maxLength={64} list={listId} autoComplete="off" />
      </label>
      <datalist id={listId}>
        {list.data?.sets.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Problem error={list.error} />
    </>
  );
}
