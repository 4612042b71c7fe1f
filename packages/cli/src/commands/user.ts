import { SharedSessions, UserRecord, UserServiceDefinition } from "@turnpike/contracts/user_service";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { userName } from "../options.ts";
import { type JsonOption, note, print, printPiece, resultCommand } from "../output.ts";
import { noteLeftInPostgres } from "./session-erase.ts";

const SHARED = { erase: SharedSessions.ERASE, keep: SharedSessions.KEEP };

interface Options extends JsonOption {
  readonly tenant?: string;
  readonly shared?: keyof typeof SHARED;
}

export function define(command: Command): Command {
  const subcommand = (name: string, description: string) =>
    resultCommand(name, description)
      .argument("<user>", "a name, or a chat user such as telegram:1234", userName)
      .option("--tenant <name>", "another tenant than your key's");
  return command
    .addCommand(
      subcommand("export", "print a user's data as JSON Lines, or with --json as one array").action(exportUser),
    )
    .addCommand(
      subcommand("erase", "remove for good a user's sessions, memories, pairings and test cases")
        .addOption(
          new Option(
            "--shared <choice>",
            "erase whole, or keep, the sessions that others share, such as group chats",
          ).choices(Object.keys(SHARED)),
        )
        .action(eraseUser),
    );
}

async function exportUser(user: string, { json, tenant }: Options): Promise<void> {
  const write = (piece: string) => printPiece({ json: true }, piece);
  let count = 0;
  for await (const record of api(UserServiceDefinition).export({ user, tenant })) {
    const line = JSON.stringify(UserRecord.toJSON(record));
    await write(json ? `${count === 0 ? "[" : ","}\n${line}` : `${line}\n`);
    count++;
  }
  if (json) await write(count === 0 ? "[]\n" : "\n]\n");
  if (count === 0) note(`Nothing is held about ${JSON.stringify(user)}. Names are matched exactly.`);
}

async function eraseUser(user: string, options: Options): Promise<void> {
  const { tenant, shared } = options;
  const erased = await api(UserServiceDefinition).erase({ user, tenant, sharedSessions: shared && SHARED[shared] });
  const { sessions, sharedSessions, keptSessions, blobs, memories, pairings, importedCases } = erased;
  noteLeftInPostgres(erased);
  if (keptSessions > 0) note(`Shared sessions that still hold the user's name and messages: ${keptSessions}.`);
  print(options, erased, () => {
    if (sessions + keptSessions + memories + pairings + importedCases === 0)
      return `Nothing is left of ${JSON.stringify(user)}. Names are matched exactly.`;
    const counts = `Sessions: ${sessions} (${sharedSessions} shared), blobs: ${blobs}, memories: ${memories}, pairings: ${pairings}.`;
    return `Erased ${JSON.stringify(user)}. ${counts}${importedCases > 0 ? ` Imported test cases: ${importedCases}.` : ""}`;
  });
}
