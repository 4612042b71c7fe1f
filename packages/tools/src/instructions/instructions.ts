import { instructionsFrom, type SourceFile } from "@turnpike/agents";
import { type Agent, asWritten } from "@turnpike/config";
import { readTextFile } from "./text-file.ts";

type OnProblem = (problem: string) => void;

/** The text that an agent's persona and skill files add to its prompt. */
export async function instructionsOf(agent: Agent, onProblem: OnProblem): Promise<string> {
  return instructionsFrom(await filesOf(agent, onProblem));
}

/** Reads an agent's persona files and then its skills. */
export async function filesOf(agent: Agent, onProblem: OnProblem): Promise<SourceFile[]> {
  const names = asWritten(agent).persona;
  const persona = await Promise.all(
    agent.persona.map(async (path, at) => ({
      name: names[at] ?? path,
      description: "",
      text: await readTextFile(path),
    })),
  );
  const skills = agent.skills.length > 0 ? await (await import("./skills.ts")).findSkills(agent.skills, onProblem) : [];
  return [...persona, ...skills.map(({ name, description, body }) => ({ name, description, text: body }))];
}
