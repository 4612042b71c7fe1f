import { glob } from "node:fs/promises";
import { join, normalize, relative } from "node:path";
import { unknownName } from "@turnpike/config";
import { z } from "zod";
import { defineTool, type ToolContext } from "../tool.ts";
import { readTextFile } from "./text-file.ts";

const MAX_LISTED = 100;

export const loadSkill = defineTool({
  name: "load_skill",
  description: "Reads a skill's instructions, or one of the files that they refer to.",
  parameters: {
    name: z.string().max(100),
    file: z.string().max(1024).optional().describe("Relative to the skill's folder."),
  },
  readOnly: true,
  local: true,
  async run({ name, file }, context) {
    const { agent } = context;
    // Problems are ignored here, because unreadable skills were reported when the catalog was built.
    const skills = await (await import("./skills.ts")).findSkills(agent.skills, () => {});
    const skill = skills.find((each) => each.name === name);
    const names = skills.map((each) => each.name);
    if (!skill) throw new Error(unknownName("skill", name, names));
    const files = await filesIn(skill.folder);
    if (file) {
      if (files.includes(normalize(file))) return readTextFile(join(skill.folder, file));
      throw new Error(unknownName("file", file, files));
    }
    const others = files.filter((path) => path.toLowerCase() !== "skill.md").slice(0, MAX_LISTED);
    const body = (await bodyInVersion(name, context)) ?? skill.body;
    return others.length > 0 ? `${body}\n\n[This skill's files: ${others.join(", ")}]` : body;
  },
});

/** A skill's instructions as the turn's version of the agent holds them, whatever has been edited since. */
async function bodyInVersion(skill: string, { agents, address, job }: ToolContext): Promise<string | undefined> {
  if (!job.agentRef) return undefined;
  const { files } = await agents.resolve(address.tenant, job.agent, job.agentRef);
  return files.find(({ name, description }) => description && name === skill)?.text;
}

/** Lists the files that `load_skill` may read. That excludes hidden files such as .env, and all outside the folder. */
async function filesIn(folder: string): Promise<string[]> {
  const entries = await Array.fromAsync(glob("**", { cwd: folder, withFileTypes: true, exclude: ["**/node_modules"] }));
  const files = entries.filter((entry) => !entry.isDirectory());
  return files.map(({ parentPath, name }) => relative(folder, join(parentPath, name))).sort();
}
