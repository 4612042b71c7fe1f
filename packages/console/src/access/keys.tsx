import { useQuery } from "@tanstack/react-query";
import { describeLimits } from "@turnpike/client/limits";
import type { ApiKey } from "@turnpike/contracts/key";
import type { CreatedKey } from "@turnpike/contracts/key_service";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { When } from "../ui/marks.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import type { Column } from "../ui/table.tsx";
import { CallerList } from "./caller-list.tsx";
import { LimitFields, limitsIn } from "./limit-fields.tsx";
import type { Report } from "./outcome.tsx";
import { useSpending } from "./spending.tsx";

const DAY_MS = 86_400_000;

interface KeyEvents {
  report: Report;
  onSecret(created: CreatedKey): void;
}

export function Keys(events: KeyEvents) {
  const list = useQuery({ queryKey: ["keys"], queryFn: () => api().keys.list({}) });
  const spending = useSpending();
  const nameOf = (name: string) => (name.startsWith("person:") && list.data?.people[name]) || name;
  const columns: Column<ApiKey>[] = [
    {
      title: "Key",
      look: "main",
      cell: ({ name, role, tenant, person, limits }) => (
        <div className="two-lines">
          <strong className="clip">{name}</strong>
          <span className="muted clip">{`${role} · ${tenant}`}</span>
          {person && <span className="muted clip">Depends on {nameOf(person)}</span>}
          <span className="muted limits">{describeLimits(limits)}</span>
        </div>
      ),
    },
    { title: "Spend", cell: spending.cell },
    {
      title: "Created",
      look: "minor",
      cell: ({ createdMs, createdBy }) =>
        createdMs ? (
          <div className="two-lines">
            <When timeMs={createdMs} />
            <span className="muted clip">by {nameOf(createdBy.replace(/^.*\//, ""))}</span>
          </div>
        ) : (
          "-"
        ),
    },
    { title: "Expires", look: "minor", cell: ({ expiresMs }) => (expiresMs ? <When timeMs={expiresMs} /> : "Never") },
    { title: "Actions", look: "number", cell: (key) => <KeyActions apiKey={key} {...events} /> },
  ];
  return (
    <Loaded query={list}>
      {({ keys }) => (
        <>
          <Problem error={spending.error} />
          <CallerList
            what="keys"
            rows={keys.toSorted((one, other) => other.createdMs - one.createdMs)}
            columns={columns}
            textOf={({ name, role, tenant }) => `${name} ${role} ${tenant}`}
          >
            <Empty icon={KeyRound} title="No keys yet" />
          </CallerList>
        </>
      )}
    </Loaded>
  );
}

export function NewKey({ onSecret }: Pick<KeyEvents, "onSecret">) {
  async function create(fields: FormData) {
    const [name, tenant, role, days] = ["name", "tenant", "role", "days"].map((field) =>
      String(fields.get(field) ?? "").trim(),
    );
    const expiresMs = days ? Date.now() + Number(days) * DAY_MS : 0;
    const [independent, reuseName] = ["independent", "reuseName"].map((field) => fields.has(field));
    const limits = limitsIn(fields);
    onSecret(await api().keys.create({ name, tenant, role, expiresMs, limits, independent, reuseName }));
  }
  const label = (
    <>
      <Plus /> New key
    </>
  );
  return (
    <Confirmed label={label} button={{ className: "button main" }} title="New key" verb="Create" run={create}>
      <NewKeyFields />
    </Confirmed>
  );
}

function NewKeyFields() {
  const { tenant, mayOperate } = useProfile();
  const [role, setRole] = useState("user");
  return (
    <>
      <div className="fields">
        <label className="field">
          Name
          <input name="name" required autoComplete="off" />
        </label>
        <label className="field">
          Role
          <select name="role" value={role} onChange={({ target }) => setRole(target.value)}>
            <option>user</option>
            <option>viewer</option>
            <option>admin</option>
          </select>
        </label>
        {mayOperate && (
          <label className="field">
            Tenant
            <input name="tenant" defaultValue={tenant} required autoComplete="off" />
          </label>
        )}
        <label className="field">
          Expires in days
          <input name="days" type="number" min={1} max={36_500} placeholder="Never" />
        </label>
      </div>
      <LimitFields unset="No limit" isUser={role === "user"} />
      <IndependentField />
      <label className="row toggle">
        <input type="checkbox" name="reuseName" />
        Take over the sessions of an earlier key that was called the same
      </label>
    </>
  );
}

/** Only a person is asked, since a key that is made with an API key has nobody to depend on. */
function IndependentField() {
  if (!useProfile().key.startsWith("person:")) return null;
  return (
    <label className="row toggle">
      <input type="checkbox" name="independent" />
      Independent: keep working after I have lost access, as a service's key should
    </label>
  );
}

function KeyActions({ apiKey, report, onSecret }: KeyEvents & { apiKey: ApiKey }) {
  const profile = useProfile();
  const { name, tenant, role, limits, createdMs, task, person } = apiKey;
  if (!createdMs) return <span className="muted">In the config file</span>;
  const isOwn = profile.key === name && profile.tenant === tenant;
  async function setLimits(fields: FormData) {
    const changed = await api().keys.setLimits({ name, tenant, limits: limitsIn(fields) });
    report(`The limits of ${name} are now: ${describeLimits(changed.limits) || "none"}.`);
  }
  async function revoke() {
    await api().keys.revoke({ name, tenant });
    report(`Revoked ${name}.`);
  }
  return (
    <div className="row end">
      {!task && (
        <Confirmed label="Limits" title={`Limits of ${name}`} verb="Save" run={setLimits}>
          <LimitFields limits={limits} unset="No limit" isUser={role === "user"} />
        </Confirmed>
      )}
      {/* A new secret for the key in use would sign the page out before it had shown that secret. */}
      {!task && !isOwn && (
        <Confirmed
          label="New secret"
          title={`Give ${name} a new secret?`}
          verb="Replace the secret"
          isDangerous
          run={async (fields) =>
            onSecret(await api().keys.rotate({ name, tenant, independent: fields.has("independent") }))
          }
        >
          <p className="muted">
            The old secret stops working at once. The key keeps its sessions, limits and spending.
          </p>
          {person && <IndependentField />}
        </Confirmed>
      )}
      <Confirmed label="Revoke" title={`Revoke ${name}?`} verb="Revoke" isDangerous run={revoke}>
        <p className="muted">
          It stops working at once{isOwn && ", and you are signed in with it"}. Its sessions stay.
        </p>
      </Confirmed>
    </div>
  );
}
