import { modelName } from "@turnpike/contracts/candidates";
import type { Category, PlanVersion } from "@turnpike/contracts/plan";
import type { ModelInfo } from "@turnpike/providers";
import { columnText } from "../store/index.ts";

/** What a plan's evidence is read against. The projections hold only what the log does. */
export interface PlanFacts {
  /** Oldest first. */
  readonly versions: readonly PlanVersion[];
  /** Zero when none is. */
  readonly activeVersion: number;
  /** Today's price of "provider/model". */
  priceOf(model: string): ModelInfo["price"];
}

/** Where in a plan some stages were decided. */
export interface PlanPosition {
  readonly version: number;
  readonly category: string;
}

export function categoryAt({ versions }: PlanFacts, { version, category }: PlanPosition): Category | undefined {
  return versions[version - 1]?.plan?.categories.find(({ id }) => columnText(id) === category);
}

/** The group's first candidate, as "provider/model". */
export function firstModel(category: Category | undefined, group: string): string | undefined {
  const first = category?.candidates.find((candidate) => candidate.group === group);
  return first && modelName(first);
}
