import { agentDefaults } from "@turnpike/config";
import type { TrivialCall } from "@turnpike/contracts/catalog";
import { ToolJob, type ToolOutcome } from "@turnpike/contracts/work";
import { traced } from "@turnpike/log";
import { faultPoint } from "@turnpike/service";
import { toResult } from "@turnpike/tools";
import { argumentsOf, type Executor } from "./call.ts";
import { startToolSpan } from "./span.ts";

const NEVER = new AbortController().signal;

/** Runs a call that needs no lease, record or timer. If it throws, the call comes again through TOOLS. */
export async function runTrivialCall(
  { bus, config, toolbox }: Executor,
  { tenant, sessionId, job = ToolJob.create() }: TrivialCall,
): Promise<ToolOutcome> {
  const address = { tenant, sessionId };
  const agent = config().agents[job.agent] ?? agentDefaults;
  const tool = await toolbox.find(agent, job.call?.name ?? "", address);
  if (!tool.trivial) throw new Error(`${tool.definition.name} has to go through the queue.`);
  const context = { address, job, agent, config: config(), bus, signal: NEVER, onTimeout() {} };
  const result = await toResult(
    await traced(startToolSpan(bus, job), tool.prepare(argumentsOf(job), context)),
    context,
  );
  faultPoint("tool-executor.before-reply");
  return { epoch: job.epoch, result };
}
