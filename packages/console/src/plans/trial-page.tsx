import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { Check, FlaskConical } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useProfile } from "../api/profile.ts";
import { planHref } from "../ui/address.ts";
import { Card, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { PublishButton, Review } from "../versions/publish.tsx";
import { usePlans } from "./plans-page.tsx";
import { TrialForm } from "./trial-form.tsx";

const STEPS = ["Choose the models", "Review and publish", "Watch the evidence"];

/** A wizard that makes a new model a plan's regular group at the lowest trust, with a trusted model as primary. */
export function TrialPage() {
  const { isAdmin } = useProfile();
  const plans = usePlans();
  return (
    <Page
      title="Try a new model"
      parent={{ href: "/plans", label: "Plans" }}
      about="The new model gets only the simplest work. The trusted one takes the rest, and steps in after a failure or a low score."
    >
      {isAdmin ? (
        <Loaded query={plans}>{(data) => <Trial plans={data.plans} />}</Loaded>
      ) : (
        <Empty icon={FlaskConical} title="A trial changes a plan">
          It needs an admin key.
        </Empty>
      )}
    </Page>
  );
}

function Trial({ plans }: { plans: readonly PlanInfo[] }) {
  const [step, setStep] = useState(0);
  const [drafted, setDrafted] = useState<PlanInfo>();
  return (
    <div className="stack narrow">
      <ol className="steps">
        {STEPS.map((label, index) => (
          <li key={label} aria-current={index === step ? "step" : undefined}>
            <b>{index < step ? <Check /> : index + 1}</b> {label}
          </li>
        ))}
      </ol>
      <div hidden={step !== 0}>
        <TrialForm
          plans={plans}
          onDrafted={(plan) => {
            setDrafted(plan);
            setStep(1);
          }}
        />
      </div>
      {drafted && step === 1 && (
        <Card title={`The draft of ${drafted.name}`}>
          <Review info={drafted} />
          <div className="row end">
            <button type="button" className="button" onClick={() => setStep(0)}>
              Back
            </button>
            <PublishButton noun="plan" info={drafted} onPublished={() => setStep(2)} />
          </div>
        </Card>
      )}
      {drafted && step === 2 && (
        <Watch name={drafted.name} version={plans.find(({ name }) => name === drafted.name)?.active?.number} />
      )}
    </div>
  );
}

function Watch({ name, version }: { name: string; version: number | undefined }) {
  return (
    <Card title="The trial is running">
      <ol className="advice">
        <li>
          Send it work: any agent with <code>plan: "{name}"</code>, or a gateway request for the model{" "}
          <code>{name}</code>.
        </li>
        <li>Rate answers in the sessions. The decider scores the others when the next message comes.</li>
        <li>
          The report suggests a step up or down in trust once it has enough scores. Nothing changes until you publish.
        </li>
      </ol>
      <div className="row end">
        <Link href={planHref(name, "versions")} className="button">
          Versions and rollback
        </Link>
        <Link href={`${planHref(name)}?version=${version ?? ""}`} className="button main">
          Open the report
        </Link>
      </div>
    </Card>
  );
}
