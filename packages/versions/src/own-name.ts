import { TurnpikeError } from "@turnpike/contracts/error";
import { fullName, ownerOf } from "@turnpike/contracts/owned-name";

/**
 * The full name of what a tenant owns, or without a tenant of what the operator owns. A tenant may give the short name or
 * the full one. The result never names another owner's.
 */
export function ownName(noun: string, tenant: string | undefined, given: string): string {
  const owner = ownerOf(given);
  if (!owner) return tenant ? fullName(tenant, given) : given;
  if (owner === tenant) return given;
  throw new TurnpikeError("not_found", `unknown_${noun}`, `This tenant has no ${noun} "${given.slice(0, 200)}".`);
}
