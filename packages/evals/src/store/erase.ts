import type { Nats, Removal } from "@turnpike/nats";
import { type CaseFilter, exists, STREAM, sourceOf, subjectsOf } from "./subjects.ts";

/**
 * Removes cases and every run's answers to them, and returns the number of cases. The cases go first: a run looks for
 * its case after it has stored an answer, so either it removes that answer itself, or this does.
 */
export async function removeCases(nats: Nats, tenant: string, filter: CaseFilter, removal: Removal): Promise<number> {
  const count = await removal(nats, STREAM, subjectsOf(tenant, "case", filter));
  await removal(nats, STREAM, subjectsOf(tenant, "result", filter));
  return count;
}

/** Removes the cases that were copied from a session, or imported for a user. It can be run again after a crash. */
export async function eraseCases(
  nats: Nats,
  { tenant, ...owner }: { readonly tenant: string } & ({ readonly sessionId: string } | { readonly user: string }),
  removal: Removal,
): Promise<number> {
  return (await exists(nats, STREAM)) ? removeCases(nats, tenant, { source: sourceOf(tenant, owner) }, removal) : 0;
}
