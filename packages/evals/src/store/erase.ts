import { type Nats, purge, type Removal } from "@turnpike/nats";
import { type CaseFilter, exists, type Owner, STREAM, sourceOf, subjectOf, subjectsOf } from "./subjects.ts";

/**
 * Removes cases and every run's answers to them, and returns the number of cases. The cases go first: a run looks for
 * its case after it has stored an answer, so either it removes that answer itself, or this does.
 */
export async function removeCases(nats: Nats, tenant: string, filter: CaseFilter): Promise<number> {
  const count = await purge(nats, STREAM, subjectsOf(tenant, "case", filter));
  await purge(nats, STREAM, subjectsOf(tenant, "result", filter));
  return count;
}

/**
 * Removes the cases that were copied from a session, or imported for a user. Only their key needs to be overwritten.
 * It can be run again after a crash.
 */
export async function eraseCases(nats: Nats, { tenant, ...owner }: Owner, removal: Removal): Promise<number> {
  if (!(await exists(nats, STREAM))) return 0;
  const source = sourceOf(tenant, owner);
  await removal(nats, STREAM, subjectOf(tenant, "key", source));
  return removeCases(nats, tenant, { source });
}
