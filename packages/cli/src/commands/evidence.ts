import { pagesOf } from "@turnpike/client/pages";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeTimeline } from "../evidence/timeline.ts";
import { type JsonOption, print, resultCommand } from "../output.ts";

export function command(): Command {
  return resultCommand("evidence", "show a session's stages: what was selected, what ran, and how it was rated")
    .argument("<session>", "the session's id")
    .action(show);
}

async function show(sessionId: string, options: JsonOption): Promise<void> {
  const client = api(EvidenceServiceDefinition);
  const pages = await Array.fromAsync(pagesOf((pageToken) => client.getTimeline({ sessionId, pageToken })));
  const timeline = {
    session: pages.at(-1)?.session,
    delegation: pages.at(-1)?.delegation,
    stages: pages.flatMap(({ stages }) => stages),
    otherCalls: pages.flatMap(({ otherCalls }) => otherCalls),
  };
  print(options, timeline, () => describeTimeline(timeline));
}
