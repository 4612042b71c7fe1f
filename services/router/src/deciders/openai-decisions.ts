import type { Question } from "@turnpike/routing";
import { z } from "zod";
import { askingQuestions, parseReply, refuse } from "./protocol.ts";

const response = z.object({ answers: z.array(z.looseObject({ name: z.string() })) });
const level = z
  .object({ value: z.int(), label: z.string(), probability: z.number() })
  .refine(({ value, label }) => label === String(value));
const probabilities = {
  score: z.array(level),
  choice: z.array(z.object({ value: z.string(), probability: z.number() })),
};

export const openAiDecisions = askingQuestions({
  write: (model, state, questions) => ({
    model,
    input: [{ role: "user", content: [{ type: "input_json", data: { state } }] }],
    questions: questions.map(writeQuestion),
  }),
  read(reply, questions) {
    const { answers } = parseReply(response, reply);
    const byName = new Map(answers.map((answer) => [answer.name, answer]));
    if (byName.size < answers.length) refuse("a question is answered twice");
    if (answers.some(({ name }) => !questions.some(({ id }) => id === name))) refuse("an answer has no question");
    return ({ id, type, options }) => {
      const answer = byName.get(id);
      // A refusal has a type of its own. It leaves only this question unanswered.
      if (answer?.type !== type) return undefined;
      const given = probabilities[type].safeParse(answer.probabilities).data ?? [];
      const entries =
        given.length === options.length ? given.map(({ value, probability }) => [value, probability]) : [];
      return { score: answer.score, choice: answer.choice, probabilities: Object.fromEntries(entries) };
    };
  },
});

function writeQuestion({ id: name, type, instructions, options }: Question) {
  return type === "score"
    ? { type, name, instructions, levels: options.map(([label, description]) => ({ label, description })) }
    : { type, name, instructions, choices: options.map(([value, description]) => ({ value, description })) };
}
