import type { ApiKey } from "@turnpike/contracts/key";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { Command } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table, time } from "../output.ts";

interface Options extends JsonOption {
  readonly tenant?: string;
  readonly role?: string;
  readonly days?: number;
}

const DAY_MS = 86_400_000;

export function command(): Command {
  const ofTenant = (name: string, description: string) =>
    resultCommand(name, description).option("--tenant <name>", "another tenant than your key's");
  return new Command("key")
    .description("create, list and revoke API keys")
    .addCommand(
      ofTenant("create", "create a key, and print its secret this once")
        .argument("<name>")
        .option("--role <role>", "admin, user or viewer", "user")
        .option("--days <count>", "let it expire after this many days", positiveInteger)
        .action(create),
    )
    .addCommand(ofTenant("list", "list the valid keys").action(list))
    .addCommand(ofTenant("revoke", "refuse a key from now on").argument("<name>").action(revoke));
}

async function create(name: string, options: Options): Promise<void> {
  const { tenant, role, days } = options;
  const expiresMs = days && Date.now() + days * DAY_MS;
  const { key, secret } = await api(KeyServiceDefinition).create({ name, tenant, role, expiresMs });
  note(`Created the ${key?.role} key "${name}" of tenant "${key?.tenant}". Its secret cannot be shown again.`);
  print(options, { ...key, secret }, () => secret);
}

async function list(options: Options): Promise<void> {
  const { keys } = await api(KeyServiceDefinition).list({ tenant: options.tenant });
  const row = ({ tenant, name, role, createdMs, createdBy, expiresMs }: ApiKey) => {
    const created = createdMs ? `${time(createdMs)} by ${createdBy}` : "in the config";
    return [tenant, name, role, created, expiresMs ? time(expiresMs) : "never"];
  };
  print(options, keys, () => table([["TENANT", "NAME", "ROLE", "CREATED", "EXPIRES"], ...keys.map(row)]));
}

async function revoke(name: string, options: Options): Promise<void> {
  const key = await api(KeyServiceDefinition).revoke({ name, tenant: options.tenant });
  print(options, key, () => `Revoked the key "${name}" of tenant "${key.tenant}".`);
}
