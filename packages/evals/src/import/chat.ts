import { Fields, openAiChat } from "@turnpike/client-protocols";
import { CallerTool } from "@turnpike/contracts/caller_tool";
import { describeError } from "@turnpike/contracts/error";
import { EvalConversation } from "@turnpike/contracts/eval_service";
import { Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";
import { damage, type JsonRow } from "@turnpike/importers/files";
import { treeOfHistory } from "@turnpike/importers/history";
import { z } from "zod";

const READ_FIELDS = new Set(["messages", "tools", "name", "id", "user", "expect"]);

const phrases = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()).default([]));
const expectation = z.strictObject({ contains: phrases, excludes: phrases });

export interface ChatRow {
  /** Its `instructions` are the recording's system messages. */
  readonly conversation: EvalConversation;
  readonly ignoredFields: string[];
}

/** Reads a conversation in the form of a Chat Completions request, or a bare list of its messages. */
export async function readChat({ place, value }: JsonRow, fallbackName: string): Promise<ChatRow> {
  try {
    const row = new Fields(Array.isArray(value) ? { messages: value } : value, undefined, "The entry");
    if (!row.has("messages")) row.refuse("messages", "a list");
    const written = row.list("messages").map((one) => ({ ...one.json, role: one.text("role").trim().toLowerCase() }));
    const body = new Fields({ messages: written, tools: row.json.tools });
    const { messages, tools } = openAiChat.read(body);
    if (row.has("functions")) body.untranslatable('"functions", which "tools" has replaced');
    if (tools.some(({ customFormat }) => customFormat)) body.untranslatable("a custom tool");
    if (body.gaps.untranslatable) throw new Error(`a case cannot hold ${body.gaps.untranslatable}`);

    const { system = [], said = [] } = Object.groupBy(messages, ({ role }) =>
      role === Role.SYSTEM ? "system" : "said",
    );
    const { name = row.json.id } = row.json;
    const conversation = EvalConversation.create({
      name: typeof name === "string" || typeof name === "number" ? String(name) : fallbackName,
      user: row.optionalText("user"),
      nodes: (await treeOfHistory([], said, 0)).nodes,
      tools: tools.map((tool) => CallerTool.create(tool)),
      instructions: system.map(({ parts }) => textOf(parts)).join("\n\n"),
      expect: row.has("expect") ? expectationOf(row) : undefined,
    });
    const ignoredFields = Object.keys(row.json).filter((field) => !READ_FIELDS.has(field));
    if (body.list("messages").some((message) => message.has("weight"))) ignoredFields.push("messages.weight");
    return { conversation, ignoredFields };
  } catch (error) {
    throw damage(place, describeError(error).replace(/\.$/, ""));
  }
}

function expectationOf(row: Fields) {
  const { data } = expectation.safeParse(row.json.expect);
  return data ?? row.refuse("expect", 'an object with "contains" or "excludes", each a text or a list of texts');
}
