import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { parse } from "yaml";
import { readTextFile, unreadable } from "./text-file.ts";

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly folder: string;
  /** The path of its SKILL.md. */
  readonly file: string;
  /** SKILL.md without its front matter. */
  readonly body: string;
}

const MAX_DESCRIPTION_CHARS = 1024;
/** The YAML parser takes quadratic time in the number of fields, and skills are read again every few seconds. */
const MAX_FRONT_MATTER_CHARS = 16_000;
const NO_SKILL_FILE =
  "A skill is a file named SKILL.md, in this folder or in one directly inside it. Other Markdown files are not skills.";

/**
 * Finds the skills in these folders, sorted by name. The first with each name wins, and unreadable ones are skipped.
 * It throws if a folder yields no skill, because the agent would then lack all that the folder was meant to give it.
 */
export async function findSkills(folders: readonly string[], onProblem: (problem: string) => void): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const folder of folders) {
    const files = await skillFilesIn(folder);
    const problems: string[] = [];
    for (const file of files) {
      try {
        const skill = parseSkill(await readTextFile(file), file);
        if (!skills.has(skill.name)) skills.set(skill.name, skill);
      } catch (error) {
        problems.push(`The skill ${file} is left out: ${describeError(error)}`);
      }
    }
    if (problems.length === files.length) {
      const why = problems.join("\n") || NO_SKILL_FILE;
      throw new TurnpikeError("invalid", "no_skills", `The skills folder ${folder} has no skill. ${why}`);
    }
    for (const problem of problems) onProblem(problem);
  }
  return [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function skillFilesIn(folder: string): Promise<string[]> {
  const skillFile = (parent: string, names: string[]) =>
    names.filter((name) => name.toLowerCase() === "skill.md").map((name) => join(parent, name));
  const names = await readdir(folder).catch((error) => Promise.reject(unreadable(folder, error)));
  const own = skillFile(folder, names);
  if (own.length > 0) return own;
  const inner = names.filter((name) => !name.startsWith(".")).map((name) => join(folder, name));
  // An entry that is not a folder cannot be listed, and is skipped.
  const found = inner.sort().map(async (path) => skillFile(path, await readdir(path).catch(() => [])));
  return (await Promise.all(found)).flat();
}

function parseSkill(text: string, file: string): Skill {
  const folder = dirname(file);
  const [whole = "", frontMatter = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!whole && text.startsWith("---")) throw new Error('its front matter has no closing "---"');
  if (frontMatter.length > MAX_FRONT_MATTER_CHARS) {
    throw new Error(`its front matter has more than ${MAX_FRONT_MATTER_CHARS} characters`);
  }
  const body = text.slice(whole.length).trim();
  const fields = fieldsOf(frontMatter.replaceAll("\u00a0", " "));
  const name = fields.get("name") || basename(folder);
  const firstParagraph = body.replace(/^#.*/gm, "").trim().split("\n\n")[0] ?? "";
  const description = (fields.get("description") || firstParagraph).replace(/\s+/g, " ");
  if (!/^[\p{L}\p{N}][\p{L}\p{N} _.-]{0,63}$/u.test(name)) {
    throw new Error("its name must be up to 64 letters, digits and hyphens");
  }
  if (!description) throw new Error("it has no description");
  return { name, description: description.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed(), folder, file, body };
}

function fieldsOf(frontMatter: string): Map<string, string> {
  // People write "description: Use when: ...", which YAML allows only in quotes.
  const quoted = frontMatter.replace(/^([\w-]+): +([^\s"'>|[{].*: .*)$/gm, (_, key, value) => {
    return `${key}: ${JSON.stringify(value)}`;
  });
  const fields = Object.entries(parse(quoted, { schema: "failsafe", logLevel: "error" }) ?? {});
  return new Map(fields.map(([key, value]) => [key.toLowerCase(), typeof value === "string" ? value.trim() : ""]));
}
