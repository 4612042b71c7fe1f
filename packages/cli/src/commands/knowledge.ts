import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import {
  KnowledgeDocument,
  KnowledgeServiceDefinition,
  SearchKnowledgeResponse,
} from "@turnpike/contracts/knowledge_service";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table } from "../output.ts";

const knowledge = () => api(KnowledgeServiceDefinition);

export function define(command: Command): Command {
  return command
    .addCommand(
      resultCommand("list", "list a base's documents, and say why any cannot be read").argument("<base>").action(list),
    )
    .addCommand(
      resultCommand("search", "find passages, as an agent does")
        .argument("<base>")
        .argument("<query...>")
        .option("--limit <count>", "the most passages", positiveInteger, 5)
        .addOption(new Option("--by <way>", "what to match").choices(["words", "meaning", "both"]).default("both"))
        .action(search),
    )
    .addCommand(
      resultCommand("upload", "add files for your tenant, in place of uploads with the same names")
        .argument("<base>")
        .argument("<files...>")
        .option("--name <name>", "the document's name, if it is not the file's")
        .action(upload),
    )
    .addCommand(resultCommand("delete", "erase an upload").argument("<base>").argument("<name>").action(remove));
}

async function list(base: string, options: JsonOption): Promise<void> {
  const documents: KnowledgeDocument[] = [];
  let pageToken = "";
  do {
    const page = await knowledge().list({ base, limit: 1000, pageToken });
    if (pageToken === "") for (const text of page.notes) note(text);
    documents.push(...page.documents);
    pageToken = page.nextPageToken;
  } while (pageToken);
  printDocuments(options, documents);
}

async function search(base: string, words: string[], options: JsonOption & { limit: number; by: string }) {
  const { limit, by } = options;
  const found = await knowledge().search({ bases: [base], query: words.join(" "), limit, by });
  // A search by meaning that has run gives the closest passages, however far they are.
  if (by === "meaning" && found.passages.length === 0 && found.notes.length > 0) {
    throw new TurnpikeError("unavailable", "search_failed", found.notes.join(" "));
  }
  for (const text of found.notes) note(text);
  const passages = found.passages.map(({ document, page, heading, text }) => {
    return `${[document, page && `page ${page}`, heading].filter(Boolean).join(", ")}\n${text.replace(/^/gm, "  ")}`;
  });
  print(options, SearchKnowledgeResponse.toJSON(found), () => passages.join("\n\n") || "Nothing matches.");
}

/** A file that cannot be read is named, and does not stop the others. */
async function upload(base: string, files: string[], options: JsonOption & { name?: string }): Promise<void> {
  const names = files.map((file) => options.name ?? basename(file));
  for (const [name, { length }] of Map.groupBy(names, (name) => name)) {
    if (length === 1) continue;
    const message = `${length} files would be named ${name}. Upload them one at a time, each with a --name of its own.`;
    throw new TurnpikeError("invalid", "bad_options", message);
  }
  const documents: KnowledgeDocument[] = [];
  for (const [index, file] of files.entries()) {
    try {
      const data = await readFile(file).catch((cause: NodeJS.ErrnoException) => {
        const reason = cause.code === "EISDIR" ? "it is a folder. Name the files in it." : describeError(cause);
        throw new TurnpikeError("invalid", "unreadable_file", `${file} cannot be read: ${reason}`);
      });
      documents.push(await knowledge().upload({ base, name: names[index], data }));
    } catch (error) {
      const isOfFile = error instanceof TurnpikeError && (error.kind === "invalid" || error.kind === "too_large");
      if (!isOfFile) throw error;
      note(`turnpike: ${error.code === "unreadable_file" ? "" : `${file}: `}${error.message}`);
      process.exitCode = 1;
    }
  }
  printDocuments(options, documents);
}

async function remove(base: string, name: string, options: JsonOption): Promise<void> {
  await knowledge().delete({ base, name });
  print(options, { deleted: name }, () => `Deleted ${name}.`);
}

function printDocuments(options: JsonOption, documents: readonly KnowledgeDocument[]): void {
  const rows = documents.map(({ name, source, state, passages, problem }) => [name, source, state, passages, problem]);
  print(options, documents.map(KnowledgeDocument.toJSON), () =>
    table([["NAME", "SOURCE", "STATE", "PASSAGES", "PROBLEM"], ...rows]),
  );
}
