import type { PersonRecord } from "@turnpike/contracts/person";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { accessOf } from "@turnpike/tenancy";

/** The person of a tenant, or of any, who has this name as a caller or this e-mail address. It throws if several do. */
export async function personNamed(
  { people, config }: ServiceContext,
  tenant: string | undefined,
  name: string,
): Promise<PersonRecord | undefined> {
  const found = (await people.list()).filter(
    (one) =>
      (one.name === name || one.email.toLowerCase() === name.toLowerCase()) &&
      (tenant === undefined || tenant === accessOf(config().signIn, one).tenant),
  );
  if (found.length <= 1) return found[0];
  const names = found.map((one) => one.name).join(", ");
  throw invalid(`Several people have the address "${name}". Give one of their names: ${names}.`);
}
