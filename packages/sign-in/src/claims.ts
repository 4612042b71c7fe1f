import type { SignInConfig } from "@turnpike/config";

export type Claims = Readonly<Record<string, unknown>>;

/** What the identity provider says of a person. */
export interface Identity {
  readonly subject: string;
  readonly fullName: string;
  readonly email: string;
  readonly groups: string[];
  /** Why there are no groups, if the claims do not list any. */
  readonly whyNoGroups: string | undefined;
}

/** Of somebody in more groups than this, only those that the config names are kept. */
const MAX_GROUPS = 1000;
const MAX_NAME_LENGTH = 256;

/** Finds a claim by its whole name, which may have dots in it, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  const own = (value: unknown, key: string) =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Claims)[key] : undefined;
  return own(claims, name) ?? name.split(".").reduce(own, claims);
}

export function identityOf(claims: Claims, config: Pick<SignInConfig, "groupsClaim" | "groups">): Identity {
  const text = (...names: string[]) =>
    names
      .map((name) => claims[name])
      .find((value): value is string => typeof value === "string" && value !== "")
      ?.slice(0, MAX_NAME_LENGTH) ?? "";
  const whyNoGroups = groupsProblem(claims, config.groupsClaim);
  const listed = whyNoGroups ? [] : [claimAt(claims, config.groupsClaim)].flat();
  const all = [...new Set(listed.filter((group) => /string|number/.test(typeof group)).map(String))].sort();
  const groups = all.length > MAX_GROUPS ? all.filter((one) => config.groups.some(({ group }) => group === one)) : all;
  return {
    subject: String(claims.sub),
    fullName: text("name", "preferred_username"),
    email: text("email"),
    groups,
    whyNoGroups,
  };
}

function groupsProblem(claims: Claims, name: string): string | undefined {
  if (name === "email" && claims.email_verified !== true) return "the identity provider has not verified your address";
  if (claimAt(claims, name) != null) return undefined;
  if (claimAt(claims, `_claim_names.${name}`) !== undefined) {
    return "the identity provider left your groups out, because you are in too many";
  }
  return `the identity provider sent no claim "${name}"`;
}
