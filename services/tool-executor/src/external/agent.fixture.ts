// A small ACP agent on the official SDK. It refuses a client that skips a step, and its prompts are commands.
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import {
  type AgentContext,
  agent,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";

const modes = { currentModeId: "auto", availableModes: ["auto", "default"].map((id) => ({ id, name: id })) };
const cancelled = Promise.withResolvers<"cancelled">();
let [initialised, session, mode] = [false, "", modes.currentModeId];

function insist(condition: boolean, otherwise: string): void {
  if (!condition) throw RequestError.invalidRequest(undefined, otherwise);
}

function open(sessionId: string, cwd: string): void {
  insist(initialised, "not initialised");
  insist(cwd === process.cwd(), "not my folder");
  session = sessionId;
}

function say(client: AgentContext, text: string): Promise<void> {
  const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } } as const;
  return client.notify("session/update", { sessionId: session, update });
}

async function askModel(content: string): Promise<string> {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "its-own-choice", messages: [{ role: "user", content }] }),
  });
  return ((await response.json()) as { choices: [{ message: { content: string } }] }).choices[0].message.content;
}

async function askPermission(client: AgentContext, command: string): Promise<string> {
  if (mode === "auto") return "did not ask";
  await say(client, "Let me ask.");
  const update = {
    sessionUpdate: "tool_call",
    toolCallId: "t",
    title: "Run it",
    kind: "execute",
    rawInput: { command },
  } as const;
  await client.notify("session/update", { sessionId: session, update });
  const options = (["allow_always", "allow_once", "reject_once"] as const).map((kind) => ({
    kind,
    optionId: kind,
    name: kind,
  }));
  const { outcome }: RequestPermissionResponse = await client.request("session/request_permission", {
    sessionId: session,
    toolCall: { toolCallId: "t" },
    options,
  });
  return outcome.outcome === "selected" ? outcome.optionId : outcome.outcome;
}

async function obey(client: AgentContext, verb: string, rest: string): Promise<string> {
  const codeOf = (error: NodeJS.ErrnoException) => String((error.cause as NodeJS.ErrnoException)?.code ?? error.code);
  if (verb === "model") return askModel(rest);
  if (verb === "key") {
    const answer = await askModel(process.env.OPENAI_API_KEY ?? "");
    return rest === "wait" ? cancelled.promise : answer;
  }
  if (verb === "run") return askPermission(client, rest);
  if (verb === "recall") return readFileSync(session, "utf8");
  if (verb === "read")
    return Promise.resolve(rest)
      .then((path) => readFileSync(path, "utf8"))
      .catch(codeOf);
  if (verb === "fill") {
    writeFileSync("filler", Buffer.alloc(Number(rest)));
    return cancelled.promise;
  }
  if (verb === "get") return fetch(rest).then(({ status }) => String(status), codeOf);
  console.error(`I cannot ${verb}.`);
  process.exit(1);
}

agent({ name: "strict" })
  .onRequest("initialize", ({ params }) => {
    initialised = params.protocolVersion === PROTOCOL_VERSION;
    return { protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession: true } };
  })
  .onRequest("session/new", ({ params }) => {
    open(randomUUID(), params.cwd);
    writeFileSync(session, "");
    return { sessionId: session, modes };
  })
  .onRequest("session/load", async ({ params, client }) => {
    open(params.sessionId, params.cwd);
    await say(client, readFileSync(session, "utf8"));
    return { modes };
  })
  .onRequest("session/set_mode", ({ params }) => {
    mode = params.modeId;
    return {};
  })
  .onNotification("session/cancel", () => cancelled.resolve("cancelled"))
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    insist(sessionId === session, "no such session");
    const text = prompt.map((block) => (block.type === "text" ? block.text : "")).join("");
    appendFileSync(session, `${text};`);
    const [verb = "", ...rest] = text.split(" ");
    const done = obey(client, verb, rest.join(" ")).then((answer) => say(client, answer));
    return { stopReason: (await Promise.race([done, cancelled.promise])) ?? "end_turn" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));
