import type { Bus } from "@turnpike/event-store";
import type { Hooks } from "@turnpike/hooks";
import type { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import type { Inference } from "@turnpike/inference";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Sampler } from "@turnpike/shadows";
import type { RequestRecorder } from "@turnpike/step-requests/record";
import type { Tasks } from "@turnpike/tasks";
import type { Policies } from "./policies.ts";

/** What the sessions on one replica share. */
export interface Runner {
  /** Identifies this process in the leases that it takes. */
  readonly id: number;
  readonly bus: Bus;
  readonly config: ServiceContext["config"];
  readonly logger: ServiceContext["logger"];
  readonly store: HostedSessionStore;
  readonly inference: Inference;
  readonly plans: Plans;
  readonly sampler: Sampler;
  readonly requests: RequestRecorder;
  readonly tasks: Tasks;
  readonly hooks: Hooks;
  readonly policies: Pick<Policies, "find" | "get">;
}
