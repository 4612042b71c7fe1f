import { useMutation } from "@tanstack/react-query";
import { parseBaseline } from "@turnpike/client/evals";
import { useId, useState } from "react";
import { useLocation } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { evalHref } from "../ui/address.ts";
import { NumberField } from "../ui/controls.tsx";
import { count } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { Problem } from "../ui/states.tsx";

export function RunForm({ set, steps }: { set: string; steps: number }) {
  const { agents, models } = useProfile();
  const [, navigate] = useLocation();
  const [modelsId, versionsId] = [useId(), useId()];
  const [repeats, setRepeats] = useState<number>();
  const [tolerance, setTolerance] = useState<number>();
  const start = useMutation({
    mutationFn(fields: FormData) {
      const text = (name: string) => String(fields.get(name) ?? "").trim();
      const which = text("version").toLowerCase();
      if (!/^(|active|draft|[1-9]\d{0,8})$/.test(which)) throw new Error('A version is "active", "draft" or a number.');
      const version = Number.parseInt(which, 10) || 0;
      const candidate = { agent: text("agent"), plan: text("plan"), draft: which === "draft", version };
      return api().evals.startRun({
        set,
        candidate,
        baseline: parseBaseline(text("baseline")),
        repeats,
        tolerance,
        judge: text("judge"),
        ignoresArguments: fields.has("loose"),
      });
    },
    onSuccess: ({ id }) => navigate(evalHref(set, id)),
  });
  return (
    <Card title="Test a change">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate(new FormData(event.currentTarget));
        }}
      >
        <div className="fields">
          <label className="field">
            Agent
            <select name="agent">
              <option value="">Automatic</option>
              {agents.map((agent) => (
                <option key={agent}>{agent}</option>
              ))}
            </select>
          </label>
          <label className="field">
            Version
            <input name="version" list={versionsId} placeholder="Active" autoComplete="off" />
          </label>
          <label className="field">
            Plan or model
            <input name="plan" list={modelsId} placeholder="Its own" autoComplete="off" />
          </label>
          <label className="field">
            Compare with
            <input name="baseline" list={modelsId} placeholder="Active agent" autoComplete="off" />
          </label>
          <label className="field">
            Judge
            <input name="judge" list={modelsId} placeholder="None" autoComplete="off" />
          </label>
          <NumberField label="Repeats" value={repeats} max={20} placeholder="1" onChange={setRepeats} />
          <NumberField label="Tolerance" value={tolerance} max={1} placeholder="0.05" onChange={setTolerance} />
        </div>
        <p className="muted small">
          The automatic agent is that of the set's first session, or else the default one. A version is active, draft or
          a number. Compare with a version's number, a plan, a model or agent/ID. Without a judge, checks do the
          grading.
        </p>
        <datalist id={versionsId}>
          <option value="active" />
          <option value="draft" />
        </datalist>
        <datalist id={modelsId}>
          {models.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <label className="row">
          <input type="checkbox" name="loose" /> Checks ignore the arguments of tool calls
        </label>
        <Problem error={start.error} />
        <div className="row spread wrap">
          <p className="muted">
            Both sides answer every step: {count(2 * steps * (repeats || 1))} model calls, and those of grading. No tool
            runs.
          </p>
          <button type="submit" className="button main" disabled={start.isPending}>
            Start run
          </button>
        </div>
      </form>
    </Card>
  );
}
