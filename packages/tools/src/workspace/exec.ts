import { once } from "node:events";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { defineTool, textOutput } from "../tool.ts";
import { SANDBOX_NEEDS, startInSandbox } from "./sandbox.ts";
import { MOUNT, openFolder, workspaceOf } from "./workspace.ts";

const MAX_OUTPUT_BYTES = 2 ** 20;
/** Linux's limit on the length of one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;
const MAX_AT_ONCE = 128;

let running = 0;

export const exec = defineTool({
  name: "exec",
  description:
    `Runs a command with sh in this conversation's workspace, ${MOUNT}, and returns its output. ` +
    "It has no network and no input. Only files in the workspace outlast it.",
  parameters: {
    command: z
      .string()
      .min(1)
      .refine(
        (command) => Buffer.byteLength(command) <= MAX_COMMAND_BYTES,
        "too long; write it to a file and run that",
      ),
    timeout_seconds: z.number().positive().max(86_400).optional().describe("Ends it sooner than the tool's own limit."),
  },
  async run({ command, timeout_seconds }, context) {
    await using _created = await openFolder(context, []);
    context.signal.throwIfAborted();
    if (running >= MAX_AT_ONCE) throw new Error("The command did not run, because too many are running. Try again.");
    const { child, kill } = startInSandbox(workspaceOf(context), command, context.agent.tools.timeoutMs);
    running++;
    const chunks: Buffer[] = [];
    const output = () => Buffer.concat(chunks).toString("utf8", 0, MAX_OUTPUT_BYTES);
    let endedBecause = "";
    const end = (reason: string) => {
      endedBecause ||= reason;
      kill();
    };
    let size = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) end(`it printed more than ${MAX_OUTPUT_BYTES} bytes`);
    });
    context.onTimeout(output);
    context.signal.addEventListener("abort", () => end("it was cancelled"));
    const timer = timeout_seconds && setTimeout(end, timeout_seconds * 1000, `it ran for ${timeout_seconds} s`);

    const [[code, signal], complaint] = await Promise.all([once(child, "close"), text(child.stderr)])
      .catch((error) => {
        throw noSandbox(error.code === "ENOENT" ? `${error.path} is not installed` : error.message);
      })
      .finally(() => {
        running--;
        clearTimeout(timer);
      });
    if (endedBecause) return textOutput(`${output()}\n[The command was ended, because ${endedBecause}.]`, true);
    if (code === 0) return output() || "The command succeeded, and printed nothing.";
    if (complaint && size === 0) throw noSandbox(complaint.trim());
    return textOutput(`${output()}\n[${signal ? `Ended by ${signal}` : `Exit code ${code}`}.]`, true);
  },
});

function noSandbox(reason: string): Error {
  return new Error(`The command did not run, because no sandbox can run here: ${reason}. ${SANDBOX_NEEDS}`);
}
