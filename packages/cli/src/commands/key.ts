import { describeLimits } from "@turnpike/client/limits";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ApiKey } from "@turnpike/contracts/key";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import {
  hasLimitOptions,
  type LimitOptions,
  limitsFrom,
  noteUncleared,
  withClearOption,
  withLimitOptions,
} from "../limit-options.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table, time } from "../output.ts";

interface Options extends JsonOption, LimitOptions {
  readonly tenant?: string;
  readonly role?: string;
  readonly days?: number;
  readonly independent?: boolean;
  readonly reuseName?: boolean;
}

const DAY_MS = 86_400_000;
const INDEPENDENT = ["--independent", "let it work even after you, a person, have lost access"] as const;

export function define(command: Command): Command {
  const ofTenant = (name: string, description: string) =>
    resultCommand(name, description).option("--tenant <name>", "another tenant than your key's");
  return command
    .addCommand(
      withLimitOptions(ofTenant("create", "create a key, and print its secret this once"))
        .argument("<name>")
        .option("--role <role>", "admin, user or viewer", "user")
        .option("--days <count>", "let it expire after this many days", positiveInteger)
        .option(...INDEPENDENT)
        .option("--reuse-name", "take over the sessions of a revoked or expired key of this name")
        .action(create),
    )
    .addCommand(ofTenant("list", "list the valid keys").action(list))
    .addCommand(
      withClearOption(withLimitOptions(ofTenant("limit", "change some of a key's limits, and keep its secret")))
        .argument("<name>")
        .action(limit),
    )
    .addCommand(
      ofTenant("rotate", "give a key a new secret, and refuse the old one")
        .argument("<name>")
        .option("--days <count>", "let it expire this many days from now", positiveInteger)
        .option(...INDEPENDENT)
        .action(rotate),
    )
    .addCommand(ofTenant("revoke", "refuse a key from now on").argument("<name>").action(revoke));
}

async function create(name: string, options: Options): Promise<void> {
  const { tenant, role, independent, reuseName } = options;
  const [expiresMs, limits] = [expiryOf(options), limitsFrom(options)];
  const request = { name, tenant, role, expiresMs, limits, independent, reuseName };
  const { key, secret, startsTenant } = await api(KeyServiceDefinition).create(request);
  note(`Created the ${key?.role} key "${name}" of tenant "${key?.tenant}". Its secret cannot be shown again.`);
  if (startsTenant) note(`This starts the new tenant "${tenant}". If that name is a slip, revoke the key.`);
  if (key?.limits) note(`Its limits: ${describeLimits(key.limits) || "none"}.`);
  noteDependence(key);
  print(options, { ...key, secret }, () => secret);
}

async function limit(name: string, options: Options): Promise<void> {
  if (!hasLimitOptions(options)) {
    throw new TurnpikeError("invalid", "invalid_request", "Give a limit to set, such as --budget-usd, or --clear one.");
  }
  const keys = api(KeyServiceDefinition);
  // Without a tenant, the operator's list would hold every tenant's key of this name.
  const tenant = options.tenant ?? (await api(ConsoleServiceDefinition).getProfile({})).tenant;
  const [current] = (await keys.list({ tenant, name })).keys;
  const key = await keys.setLimits({ name, tenant, limits: limitsFrom(options, current?.limits) });
  noteUncleared(options, key.limits, "because you hand on your own limits");
  print(options, key, () => `The limits of "${name}" are now: ${describeLimits(key.limits) || "none"}.`);
}

async function rotate(name: string, options: Options): Promise<void> {
  const request = { name, tenant: options.tenant, expiresMs: expiryOf(options), independent: options.independent };
  const { key, secret } = await api(KeyServiceDefinition).rotate(request);
  note(`The old secret of "${name}" no longer works. The new one cannot be shown again.`);
  noteDependence(key);
  print(options, { ...key, secret }, () => secret);
}

function noteDependence(key: ApiKey | undefined): void {
  if (key?.person) note("It works only while you are an admin. For a service's key, give --independent.");
}

function expiryOf({ days }: Options): number | undefined {
  return days && Date.now() + days * DAY_MS;
}

async function list(options: Options): Promise<void> {
  const { keys, people } = await api(KeyServiceDefinition).list({ tenant: options.tenant });
  const shown = (text: string) => text.replace(/person:\w+/, (name) => people[name] ?? name);
  const row = ({ tenant, name, role, createdMs, createdBy, expiresMs, person = "", limits }: ApiKey) => {
    const created = createdMs ? `${time(createdMs)} by ${shown(createdBy)}` : "in the config";
    return [tenant, name, role, created, expiresMs ? time(expiresMs) : "never", shown(person), describeLimits(limits)];
  };
  const heading = ["TENANT", "NAME", "ROLE", "CREATED", "EXPIRES", "DEPENDS ON", "LIMITS"];
  print(options, keys, () => table([heading, ...keys.map(row)]));
}

async function revoke(name: string, options: Options): Promise<void> {
  const key = await api(KeyServiceDefinition).revoke({ name, tenant: options.tenant });
  print(options, key, () => `Revoked the key "${name}" of tenant "${key.tenant}".`);
}
