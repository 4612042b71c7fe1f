import { randomUUID } from "node:crypto";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, note, print, resultCommand } from "../output.ts";

interface Options extends JsonOption {
  readonly agent: string;
  readonly session?: string;
}

export function importCommand(): Command {
  return resultCommand("import", "import Turnpike, OpenClaw or PicoClaw sessions, and print their ids")
    .argument("<path>", "a file or a folder")
    .requiredOption("--agent <id>", "the agent that continues them")
    .option("--session <name>", "the name to continue under; with several sessions, it goes before their own")
    .action(importSessions);
}

async function importSessions(path: string, options: Options): Promise<void> {
  const client = api(SessionServiceDefinition);
  const { readSessions } = await import("@turnpike/transcripts");
  const { sessions, warnings, errors } = await readSessions(path);
  for (const warning of warnings) note(`warning: ${warning}`);

  const imported: { id: string; agent: string; name: string; source: string; nodes: number }[] = [];
  const { agent, session: given } = options;
  for (const { name: own, isNamedAfterFile, source, nodes, leafId } of sessions) {
    let name = given === undefined ? own : sessions.length === 1 ? given : `${given}/${own}`;
    try {
      const store = () => client.import({ agent, session: name, tree: { nodes, leafId } });
      const { sessionId } = await store().catch((error: unknown) => {
        // A folder keeps its names, so that importing it again adds only what is new.
        const isAnyNameGood = given === undefined && isNamedAfterFile && source === path;
        if (!(isAnyNameGood && error instanceof TurnpikeError && error.code === "session_exists")) throw error;
        name = `${own}-${randomUUID().slice(0, 8)}`;
        return store();
      });
      imported.push({ id: sessionId, agent, name, source, nodes: nodes.length });
      note(`${source}: ${nodes.length} nodes, as session ${JSON.stringify(name)}`);
    } catch (error) {
      const aboutThisOne = error instanceof TurnpikeError && ["invalid", "conflict", "too_large"].includes(error.kind);
      errors.push(`${source}: ${describeError(error)}`);
      if (!aboutThisOne) break;
    }
  }
  print(options, imported, () => imported.map(({ id }) => id).join("\n"));
  if (errors.length > 0) throw new TurnpikeError("invalid", "import_failed", errors.join("\n"));
}
