import { pagesOf } from "@turnpike/client/pages";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeTimeline } from "../evidence/timeline.ts";
import { type JsonOption, print, withJson } from "../output.ts";

export function define(command: Command): Command {
  return withJson(command).argument("<session>", "the session's id").action(show);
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
