import type { DecisionRequest } from "@turnpike/contracts/decision";
import type { Decider } from "@turnpike/contracts/plan";
import { type Answers, type NamedPlan, type Question, questionnaireFor, type RawAnswer } from "@turnpike/routing";
import type { z } from "zod";
import { stateOf } from "./conversation.ts";
import { DeciderFailure } from "./failure.ts";

/** The request body of one call to a decider and the parser of its reply. It does no I/O. */
interface Exchange {
  readonly body: object;
  /** Throws a DeciderFailure if no part of the reply is usable. */
  read(reply: unknown): Answers;
}

export type DeciderProtocol = (named: NamedPlan, decider: Decider, request: DecisionRequest) => Exchange;

/**
 * For a protocol that takes Turnpike's questions: how to write them in a request, and how to find each one's answer.
 */
interface Dialect {
  write(model: string, state: ReturnType<typeof stateOf>, questions: readonly Question[]): object;
  read(reply: unknown, questions: readonly Question[]): (question: Question) => RawAnswer | undefined;
}

export function askingQuestions(dialect: Dialect): DeciderProtocol {
  return (named, { model }, request) => {
    const { questions, read } = questionnaireFor(named, request);
    return {
      body: dialect.write(model, stateOf(request), questions),
      read: (reply) => read(dialect.read(reply, questions)) ?? refuse("it chose none of the plan's categories"),
    };
  };
}

export function refuse(why: string): never {
  throw new DeciderFailure("invalid_output", why);
}

export function parseReply<Shape>(schema: z.ZodType<Shape>, reply: unknown): Shape {
  return schema.safeParse(reply).data ?? refuse("the reply does not have the protocol's shape");
}

const STRING_OR_KEY = /"(?:[^"\\]|\\.)*"\s*:?/g;

/** Parses JSON, but refuses a repeated key, because two parsers could disagree on which of its values counts. */
export function parseJson(text: string): unknown {
  let keys = -1;
  let value: unknown;
  try {
    value = JSON.parse(text, function (this: unknown, _key, item: unknown) {
      if (!Array.isArray(this)) keys++;
      return item;
    });
  } catch {
    refuse("the reply is not JSON");
  }
  const written = text.match(STRING_OR_KEY)?.filter((token) => token.endsWith(":")).length ?? 0;
  return written === keys ? value : refuse("the reply repeats a key");
}
