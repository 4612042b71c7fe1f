// An agent's persona and skill files, as its prompt and its versions hold them.
import { mask } from "@turnpike/config";
import type { AgentFile } from "@turnpike/contracts/agent";
import { digestOf } from "./digest.ts";

const SKILLS_HEADING = "Your skills are listed below. When one fits the task, read it with load_skill, and follow it.";
/** A version has to fit in one NATS message, and so does a catalog, which holds the persona a second time. */
const MAX_STORED_BYTES = 256 * 1024;

/** A persona file or, if it has a description, a skill. */
export interface SourceFile {
  readonly name: string;
  readonly description: string;
  readonly text?: string | undefined;
}

/** The text that the files add to a prompt. It changes only when they do, so providers can cache it. */
export function instructionsFrom(files: readonly SourceFile[]): string {
  const sections = files.filter(({ description }) => !description).map(({ text }) => text);
  const lines = files
    .filter(({ description }) => description)
    .map(({ name, description }) => `- ${name}: ${description}`);
  if (lines.length > 0) sections.push([SKILLS_HEADING, ...lines].join("\n"));
  return sections.filter(Boolean).join("\n\n");
}

/** The files without these secrets. A text that does not fit in what is left of the limit keeps only its digest. */
export function storedFiles(files: readonly SourceFile[], secrets: readonly string[]): AgentFile[] {
  let left = MAX_STORED_BYTES;
  return files.map(({ name, description, text: given = "" }) => {
    const text = mask(given, secrets);
    const fits = Buffer.byteLength(text) <= left;
    if (fits) left -= Buffer.byteLength(text);
    return { name, description: mask(description, secrets), digest: digestOf(text), ...(fits && { text }) };
  });
}
