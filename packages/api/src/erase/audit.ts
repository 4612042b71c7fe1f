import type { AuditEntry } from "@turnpike/contracts/key";
import { audited, type Bus, fillReserve, withRoom } from "@turnpike/log";

/** Erases on the record, even when the store is full. What it frees goes to the reserve first. */
export async function auditedErasure<Result>(
  { nats, control }: Bus,
  what: Pick<AuditEntry, "tenant" | "actor" | "target">,
  erase: () => Promise<Result>,
): Promise<Result> {
  const append: typeof control.append = (...entry) => withRoom(nats, () => control.append(...entry));
  const result = await audited({ append }, { ...what, action: "session erase" }, erase);
  await fillReserve(nats);
  return result;
}
