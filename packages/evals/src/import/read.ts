import { basename, extname } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { EvalConversation } from "@turnpike/contracts/eval_service";
import type { Node } from "@turnpike/contracts/node";
import { readSessions } from "@turnpike/importers";
import { has, type JsonRow, listFiles, readUnlessDatabase, splitLines, toRow, tryRow } from "@turnpike/importers/files";
import { pathTo } from "@turnpike/session";
import { readChat } from "./chat.ts";
import { inferTools } from "./infer-tools.ts";

export interface ImportedConversations {
  readonly conversations: EvalConversation[];
  /** What was left out, repaired or made up. */
  readonly warnings: string[];
}

/**
 * Reads a file, or all those under a folder: chats in OpenAI's form, and whatever `session import` reads. It throws at
 * the first fault, so that a set never silently lacks a part of its file.
 *
 * @param keepsSystem A recording's system messages follow the agent's prompt, and are not replaced by it.
 */
export async function readConversations(path: string, keepsSystem = false): Promise<ImportedConversations> {
  const imported: ImportedConversations = { conversations: [], warnings: [] };
  const { conversations, warnings } = imported;
  try {
    for (const file of await listFiles(path, warnings)) {
      const content = await readUnlessDatabase(file);
      const rows = content && chatRowsIn(file, asUtf8(content));
      await (rows ? addChats(file, rows, imported) : addSessions(file, imported));
    }
  } catch (error) {
    throw error instanceof TurnpikeError ? error : unreadable(`Cannot read ${path}: ${describeError(error)}.`);
  }
  if (conversations.length === 0) throw unreadable(`${path} holds no conversations.`);

  if (!keepsSystem && conversations.some(({ instructions }) => instructions)) {
    warnings.push("System messages are left out, because the agent's prompt takes their place. See --keep-system.");
    for (const conversation of conversations) conversation.instructions = "";
  }
  const inferred = inferTools(conversations);
  if (inferred.length > 0) {
    warnings.push(`The recordings call ${inferred.length} tools that they do not define, so stand-ins were inferred.`);
    for (const conversation of conversations)
      if (conversation.tools.length === 0) conversation.inferredTools = inferred;
  }
  return imported;
}

/** Windows PowerShell writes UTF-16, with a byte order mark. */
function asUtf8(content: Buffer): Buffer {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[content.toString("hex", 0, 2)];
  return encoding ? Buffer.from(new TextDecoder(encoding, { fatal: true }).decode(content)) : content;
}

/** The file's conversations, one a line or as one JSON document. Undefined if it is in another format. */
function chatRowsIn(file: string, content: Buffer): JsonRow[] | undefined {
  const document = tryRow({ place: file, bytes: content });
  if (document && isChat(document.value)) return [document];
  if (Array.isArray(document?.value) && document.value.some(isChat)) {
    return document.value.map((value, index) => ({ place: `${file}, entry ${index + 1}`, value }));
  }
  const lines = splitLines(file, content);
  // A fault in the first line must be reported as one, and not be taken for another format.
  return lines.slice(0, 2).some((line) => isChat(tryRow(line)?.value)) ? lines.map(toRow) : undefined;
}

/** One of PicoClaw's formats has "messages" too, beside "key" and "created". */
function isChat(value: unknown): boolean {
  if (Array.isArray(value)) return has(value[0], "role");
  return has(value, "messages") && !(has(value, "key") && has(value, "created"));
}

async function addChats(file: string, rows: readonly JsonRow[], { conversations, warnings }: ImportedConversations) {
  const ignored = new Set<string>();
  for (const [index, row] of rows.entries()) {
    const { conversation, ignoredFields } = await readChat(row, `${basename(file, extname(file))} ${index + 1}`);
    conversations.push(conversation);
    for (const field of ignoredFields) ignored.add(field);
  }
  if (ignored.size > 0) warnings.push(`${file}: these fields are ignored: ${[...ignored].slice(0, 20).join(", ")}.`);
}

async function addSessions(file: string, { conversations, warnings }: ImportedConversations): Promise<void> {
  const read = await readSessions(file);
  const [error] = read.errors;
  if (error) throw unreadable(`${error} A file of chats has one {"messages": [...]} on each line.`);
  for (const warning of read.warnings) warnings.push(warning);
  for (const { name, nodes, leafId } of read.sessions) {
    const branch: Node[] = pathTo(nodes, leafId);
    if (branch.length < nodes.length) warnings.push(`${file}: of "${name}", only the active branch is used.`);
    conversations.push(EvalConversation.create({ name, nodes: branch }));
  }
}

function unreadable(message: string): TurnpikeError {
  return new TurnpikeError("invalid", "import_failed", message);
}
