import { describeMatch, describeRoute, prettyBody, wholeRequest } from "@turnpike/client/step-request";
import { describeCandidate } from "@turnpike/contracts/candidates";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { RequestMatch, type StepRequestHead } from "@turnpike/contracts/step_request";
import { escapeJson } from "@turnpike/contracts/terminal";
import { Command } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, printExactJson, time } from "../output.ts";

/** A body was printed, but it is not known to be the one that was sent. */
const NOT_EXACT = 3;

export function requestCommand(): Command {
  return new Command("request")
    .description("show the request that the provider got for a step")
    .argument("<id>")
    .argument("[step]", "a step's number, as `evidence` shows it; the newest by default", positiveInteger)
    .option("--node <id>", "the step that wrote this assistant node instead")
    .option("--attempt <number>", "this attempt, from 1; the last by default", positiveInteger)
    .option("--tenant <name>", "another tenant than your key's")
    .option("--json", "print only the body, byte for byte")
    .action(showRequest);
}

async function showRequest(
  sessionId: string,
  step: number | undefined,
  options: JsonOption & { node?: string; attempt?: number; tenant?: string },
): Promise<void> {
  const asked = { sessionId, step, nodeId: options.node, attempt: options.attempt, tenant: options.tenant };
  const { head, body } = await wholeRequest(api(SessionServiceDefinition).getStepRequest(asked));
  const isExact = head.match === RequestMatch.EXACT;
  if (!isExact) process.exitCode = NOT_EXACT;
  if (!options.json) return print({}, undefined, () => `${describeHead(head)}\n\n${escapeJson(prettyBody(body))}`);
  printExactJson(body);
  if (!isExact) note(`turnpike: ${describeMatch(head)}`);
}

function describeHead(head: StepRequestHead): string {
  const attempts = head.attempts.map(({ candidate, outcome }, index) => {
    const shown = index + 1 === head.attempt && head.attempts.length > 1 ? "  ← shown" : "";
    return `Attempt ${index + 1}: ${describeCandidate(candidate)} ${outcome}${shown}`;
  });
  return [
    `Step ${head.step}, turn ${head.turn}, ${time(head.timeMs)}`,
    ...attempts,
    describeMatch(head),
    ...(head.url ? ["", describeRoute(head)] : []),
  ].join("\n");
}
