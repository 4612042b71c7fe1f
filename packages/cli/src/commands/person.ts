import { describeLimits } from "@turnpike/client/limits";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Person, PersonServiceDefinition } from "@turnpike/contracts/person_service";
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
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

const people = () => api(PersonServiceDefinition);

export function define(command: Command): Command {
  const ofPerson = (name: string, description: string) =>
    resultCommand(name, description).argument("<person>", "an e-mail address, or a name from `person list`");
  const change =
    (method: "signOut" | "block" | "unblock" | "erase", done: string) => async (name: string, options: JsonOption) => {
      const person = await people()[method]({ name });
      print(options, person, () => `${done} ${person.displayName}.`);
    };
  const limiting = ofPerson("limit", "give a person limits of their own, each in place of their group's");
  return command
    .addCommand(
      resultCommand("list", "list the people").option("--tenant <name>", "another tenant than your own").action(list),
    )
    .addCommand(
      withClearOption(withLimitOptions(limiting), "go back to the group's for these")
        .option("--reset", "drop their own limits first")
        .action(limit),
    )
    .addCommand(ofPerson("sign-out", "end all of a person's sign-ins").action(change("signOut", "Signed out")))
    .addCommand(ofPerson("block", "sign a person out, and refuse them from now on").action(change("block", "Blocked")))
    .addCommand(ofPerson("unblock", "let a person sign in again").action(change("unblock", "Unblocked")))
    .addCommand(
      ofPerson("erase", "sign a person out, and erase their name, address and groups").action(
        change("erase", "Erased the details of"),
      ),
    );
}

async function list(options: JsonOption & { tenant?: string }): Promise<void> {
  const listed = (await people().list({ tenant: options.tenant })).people;
  const row = ({ tenant, displayName, name, role, blocked, limits, signIns, lastSignInMs }: Person) => {
    const access = blocked ? "blocked" : role || "none";
    return [tenant, displayName, access, describeLimits(limits), signIns, time(lastSignInMs), name];
  };
  const heading = ["TENANT", "PERSON", "ROLE", "LIMITS", "SIGN-INS", "LAST SIGN-IN", "NAME"];
  print(options, listed, () => table([heading, ...listed.map(row)]));
}

async function limit(name: string, options: JsonOption & LimitOptions & { reset?: boolean }): Promise<void> {
  if (!options.reset && !hasLimitOptions(options)) {
    throw new TurnpikeError("invalid", "invalid_request", "Give a limit, such as --budget-usd 50, or --reset.");
  }
  const isNamed = (one: Person) => one.name === name || one.email.toLowerCase() === name.toLowerCase();
  const own = options.reset ? undefined : (await people().list({})).people.find(isNamed)?.ownLimits;
  const person = await people().setLimits({ name, limits: limitsFrom(options, own) });
  noteUncleared(options, person.limits, "by their group");
  print(
    options,
    person,
    () => `The limits of ${person.displayName} are now: ${describeLimits(person.limits) || "none"}.`,
  );
}
