import type { Question } from "@turnpike/routing";
import { z } from "zod";
import { askingQuestions, parseReply } from "./protocol.ts";

const response = z.object({ answers: z.record(z.string(), z.unknown()) });
const answer = z.object({
  type: z.string(),
  score: z.unknown().optional(),
  choice: z.unknown().optional(),
  probabilities: z.record(z.string(), z.unknown()).optional().catch(undefined),
});

export const systemOne = askingQuestions({
  write: (model, state, questions) => ({
    model,
    state,
    questions: Object.fromEntries(questions.map((question) => [question.id, writeQuestion(question)])),
  }),
  read(reply) {
    const { answers } = parseReply(response, reply);
    return ({ id, type }) => {
      const { data } = answer.safeParse(answers[id]);
      return data?.type === type ? data : undefined;
    };
  },
});

function writeQuestion({ type, instructions, options }: Question) {
  const criteria = type === "score" ? options.map(([, description]) => description) : Object.fromEntries(options);
  return { type, instructions, criteria };
}
