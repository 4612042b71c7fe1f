import { useQuery } from "@tanstack/react-query";
import type { CallerLimits, NameList } from "@turnpike/contracts/key";
import { useState } from "react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";

interface LimitFieldsProps {
  limits?: CallerLimits | undefined;
  /** What a limit that is left out comes to, such as "No limit". */
  unset: string;
  /** The same for a budget's period. Without it, the period is a month unless another is chosen. */
  unsetPeriod?: string;
  /** Whether to ask whose sessions the caller reaches, which only matters for a user. */
  isUser: boolean;
}

/** The fields of a caller's limits, for a form that `limitsIn` reads. */
export function LimitFields({ limits, unset, unsetPeriod, isUser }: LimitFieldsProps) {
  const { agents } = useProfile();
  const plans = useQuery({ queryKey: ["plans", "names"], queryFn: () => api().plans.list({}) });
  const { budget } = limits ?? {};
  const number = (name: string, label: string, value: number | undefined, bounds: object) => (
    <label className="field">
      {label}
      <input type="number" name={name} defaultValue={value} placeholder={unset} {...bounds} />
    </label>
  );
  return (
    <>
      <div className="fields">
        {number("usd", "Budget in dollars", budget?.usd, { min: 0, step: "any" })}
        {number("tokens", "Budget in tokens", budget?.tokens, { min: 0 })}
        <label className="field">
          Per
          <select name="per" defaultValue={budget?.per || (unsetPeriod ? "" : "month")}>
            {unsetPeriod && <option value="">{unsetPeriod}</option>}
            <option>month</option>
            <option>day</option>
          </select>
        </label>
        {number("warnAt", "Warn at share", budget?.warnAt, { min: 0.01, max: 1, step: "any", placeholder: "0.8" })}
        {number("rate", "Requests a minute", limits?.requestsPerMinute, { min: 1, max: 999_999_999 })}
        {isUser && (
          <label className="field">
            Sessions
            <select name="sessions" defaultValue={limits?.sessions ?? ""}>
              <option value="">Default</option>
              <option value="own">Its own</option>
              <option value="tenant">The tenant's</option>
            </select>
          </label>
        )}
      </div>
      <ListField name="agents" label="Agents" list={limits?.agents} offered={agents} unset={unset} />
      <ListField
        name="plans"
        label="Plans"
        list={limits?.plans}
        offered={plans.data?.plans.map(({ name }) => name) ?? []}
        unset={unset}
      />
    </>
  );
}

interface ListFieldProps {
  name: string;
  label: string;
  list: NameList | undefined;
  offered: readonly string[];
  unset: string;
}

function ListField({ name, label, list, offered, unset }: ListFieldProps) {
  const [isListed, setListed] = useState(list !== undefined);
  return (
    <div className="stack name-list">
      <label className="field">
        {label}
        <select
          name={`${name}-mode`}
          value={isListed ? "only" : ""}
          onChange={({ target }) => setListed(target.value === "only")}
        >
          <option value="">{unset}</option>
          <option value="only">Only these</option>
        </select>
      </label>
      {/* It is hidden and not removed, so that the choices are still there if the list is wanted after all. */}
      <fieldset aria-label={`Allowed ${name}`} hidden={!isListed}>
        {[...new Set([...(list?.names ?? []), ...offered])].map((one) => (
          <label key={one} className="row toggle">
            <input type="checkbox" name={name} value={one} defaultChecked={list?.names.includes(one)} />
            {one}
          </label>
        ))}
        <input name={name} aria-label={`Other ${name}`} placeholder="Others, with commas" autoComplete="off" />
      </fieldset>
    </div>
  );
}

export function limitsIn(fields: FormData): CallerLimits {
  const number = (name: string) => (fields.get(name) ? Number(fields.get(name)) : undefined);
  const list = (name: string) => {
    const names = fields.getAll(name).flatMap((text) => String(text).split(/[\s,]+/));
    return fields.get(`${name}-mode`) ? { names: [...new Set(names.filter(Boolean))] } : undefined;
  };
  const [usd, tokens, warnAt] = ["usd", "tokens", "warnAt"].map(number);
  const hasBudget = [usd, tokens, warnAt].some((value) => value !== undefined);
  return {
    budget: hasBudget ? { usd, tokens, warnAt, per: String(fields.get("per")) } : undefined,
    requestsPerMinute: number("rate"),
    agents: list("agents"),
    plans: list("plans"),
    sessions: String(fields.get("sessions") ?? ""),
  };
}
