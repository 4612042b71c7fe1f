import { z } from "zod";
import { type ConfigProblem, count, httpUrl, name, named, repeats, section } from "../shapes.ts";
import { checkSessions, keyRole } from "./keys.ts";
import { callerLimits } from "./limits.ts";

/** The longest that a sign-in may last. */
export const MAX_SIGN_IN_DAYS = 90;

/** Whether tokens and keys may travel to and from this address: it has TLS, or is on this machine. */
export function isPrivateChannel({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

const secureUrl = httpUrl.pipe(
  z.string().refine((url) => isPrivateChannel(new URL(url)), "expected https, since only loopback may go without it"),
);

const PRIVATE_RANGES = ["127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7"];
const addressRange = z
  .union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "expected an IP address, or a range such as 10.0.0.0/8")
  .refine((range) => !range.endsWith("/0"), "would let anybody choose their own address");

const access = { tenant: name.default("default"), role: keyRole, ...callerLimits };

const groupRule = section(
  { group: z.string().min(1), ...access },
  { example: '{ group: "developers", tenant: "acme", role: "user" }' },
);

export const signIn = section({
  /** Where people reach Turnpike. */
  url: secureUrl
    .pipe(z.string().refine((url) => new URL(url).href === `${new URL(url).origin}/`, "expected no path or query"))
    .transform((url) => new URL(url).origin),
  issuer: secureUrl,
  clientId: z.string().min(1),
  clientSecret: z.string().trim().min(16, "expected at least 16 characters, since it also encrypts tokens"),
  /** Absent means those of the usual scopes that the provider offers. */
  scopes: z.array(z.string().min(1)).optional(),
  /** Added to the authorization request. OIDC gives a refresh token for `offline_access` only with this default. */
  parameters: z.record(z.string(), z.string()).default({ prompt: "consent" }),
  groupsClaim: z.string().min(1).default("groups"),
  /** The first rule whose group a person is in gives their tenant, role and limits. */
  groups: z.array(groupRule).min(1, "nobody could sign in without a rule for a group"),
  /** How old the provider's last confirmation of a person may be. */
  recheckSeconds: count.default(180),
  /** How old it may be while the provider cannot be asked. */
  graceMinutes: z.number().nonnegative().default(15),
  days: z.number().positive().max(MAX_SIGN_IN_DAYS).default(30),
  /** The proxies whose `X-Forwarded-For` says whose attempts to sign in are counted. */
  trustedProxies: z.array(addressRange).default(PRIVATE_RANGES),
}).optional();

export type SignInConfig = NonNullable<z.output<typeof signIn>>;
export type GroupRule = z.output<typeof groupRule>;

const serviceAccount = section({
  /** A token's `iss` and `sub` must equal these, and its `aud` must include `audience`. */
  issuer: z.string().min(1),
  subject: z.string().min(1),
  audience: z.string().min(1),
  /** Where the issuer's keys are. Absent means where its discovery document says. */
  jwksUrl: secureUrl.optional(),
  /** The certificate authority and the bearer token with which the keys are fetched. */
  caFile: z.string().min(1).optional(),
  tokenFile: z.string().min(1).optional(),
  ...access,
});

export const serviceAccounts = named(serviceAccount);

export type ServiceAccount = z.output<typeof serviceAccount>;

/** The code flow depends on these, so Turnpike sets them itself. */
const OWN_PARAMETERS = /^(client_id|redirect_uri|response_(type|mode)|scope|state|nonce|code_challenge(_method)?)$/;

export function* checkSignIn(config: {
  signIn?: SignInConfig | undefined;
  serviceAccounts: Record<string, ServiceAccount>;
}): Iterable<ConfigProblem> {
  const { groups = [], parameters = {} } = config.signIn ?? {};
  for (const [[at], [first]] of repeats(groups.entries(), ([, { group }]) => group)) {
    yield { path: ["signIn", "groups", at], message: `would never apply, because rule ${first} has the same group` };
  }
  for (const parameter of Object.keys(parameters).filter((one) => OWN_PARAMETERS.test(one))) {
    yield { path: ["signIn", "parameters", parameter], message: "is set by Turnpike" };
  }
  const accounts = Object.entries(config.serviceAccounts);
  for (const [at, rule] of groups.entries()) yield* checkSessions(["signIn", "groups", at], rule);
  for (const [account, settings] of accounts) yield* checkSessions(["serviceAccounts", account], settings);
  const identity = ([, { issuer, subject }]: [string, ServiceAccount]) => JSON.stringify([issuer, subject]);
  for (const [[account], [first]] of repeats(accounts, identity)) {
    yield { path: ["serviceAccounts", account], message: `has the same issuer and subject as "${first}"` };
  }
  for (const [account, { issuer, jwksUrl }] of accounts) {
    if (jwksUrl || secureUrl.safeParse(issuer).success) continue;
    const message = 'is not an https address, so its keys cannot be discovered. Give "jwksUrl"';
    yield { path: ["serviceAccounts", account, "issuer"], message };
  }
}
