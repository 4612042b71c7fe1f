// What the pages of plans and of agents share.
import type { Draft } from "@turnpike/contracts/plan_service";
import { api } from "../api/clients.ts";
import type { Settings } from "../plans/settings.ts";

export type Noun = "plan" | "agent";

/** A plan or an agent, as the API describes it. */
export interface Versioned {
  readonly name: string;
  readonly revision: string;
  readonly active: { readonly number: number; readonly settings: Settings | undefined } | undefined;
  readonly draft: Draft | undefined;
  /** Set for a tenant's own plan. */
  readonly tenant?: string | undefined;
}

export interface VersionedProps {
  noun: Noun;
  info: Versioned;
}

export const serviceOf = (noun: Noun) => (noun === "plan" ? api().plans : api().agents);

/** Whether a change to it reaches every tenant. */
export const isShared = ({ noun, info }: VersionedProps) => noun === "plan" && !info.tenant;
