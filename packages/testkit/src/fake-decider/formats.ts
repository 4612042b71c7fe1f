import assert from "node:assert/strict";

export type Json = Record<string, unknown>;

/** The fake decider's answers. By default the work is simple, and the last stage went well and is still relevant. */
export interface Opinion {
  pSimple?: number;
  /** How well the last stage went, from 0 to 1. */
  score?: number;
  relevance?: number;
  /** The chosen category. By default, it is the first one offered. */
  category?: string;
}

/** For each protocol, a function that validates a request and returns a function that builds the reply. */
export const FORMATS = {
  "system-one"(body: Json) {
    const { model, state, questions } = fields(body, "model", "state", "questions");
    words(model);
    checkState(state);
    const asked = Object.entries(questions as Json).map(([id, question]) => {
      const { type, instructions, criteria } = fields(question, "type", "instructions", "criteria");
      assert.equal(Array.isArray(criteria), type === "score");
      return checkQuestion(id, type, instructions, Object.entries(criteria as Json));
    });
    return (opinion: Opinion) => ({
      model,
      answers: Object.fromEntries(asked.map((question) => [question.name, answer(question, opinion)])),
    });
  },

  "openai-decisions"(body: Json) {
    const { model, input, questions } = fields(body, "model", "input", "questions");
    words(model);
    const { role, content } = fields(list(input)[0], "role", "content");
    const { type, data } = fields(list(content)[0], "type", "data");
    assert.deepEqual([role, type], ["user", "input_json"]);
    checkState(fields(data, "state").state);
    const asked = list(questions).map((question) => {
      const [key, label] = (question as Json).type === "score" ? ["levels", "label"] : ["choices", "value"];
      const { type, name, instructions, [key]: given } = fields(question, "type", "name", "instructions", key);
      const options = list(given).map((option) => fields(option, label, "description"));
      return checkQuestion(
        name,
        type,
        instructions,
        options.map((option) => [words(option[label]), option.description]),
      );
    });
    return (opinion: Opinion) => ({
      answers: asked.toReversed().map((question) => {
        const given = answer(question, opinion);
        const probabilities = Object.entries(given.probabilities).map(([label, probability]) =>
          question.type === "score" ? { value: Number(label), label, probability } : { value: label, probability },
        );
        return { ...given, name: question.name, probabilities };
      }),
    });
  },

  custom(body: Json) {
    fields(body, "route", "latest_user", "visible_conversation", "history_partial", "preceding_stage");
    checkConversation(body.latest_user, list(body.visible_conversation), body.history_partial);
    const { kind } = body.route as Json;
    if (kind === "smart_saving") assert.deepEqual(body.route, { kind, groups: ["regular", "primary"] });
    else {
      assert.equal(kind, "branches");
      const { categories } = fields(body.route, "kind", "default_category", "categories");
      for (const category of list(categories)) words(fields(category, "id", "condition", "groups").condition);
    }
    if (body.preceding_stage !== null) {
      const { from, category, group } = fields(body.preceding_stage, "from", "category", "group", "complete");
      assert.ok(list(body.visible_conversation)[from as number]);
      words(category);
      assert.match(words(group), /^(regular|primary)$/);
    }
    return ({ pSimple = 1, category }: Opinion) => ({ category, group: pSimple >= 0.5 ? "regular" : "primary" });
  },
};

function checkQuestion(name: unknown, type: unknown, instructions: unknown, options: [string, unknown][]) {
  assert.match(words(type), /^(score|choice)$/);
  words(instructions);
  assert.ok(options.length >= 2);
  for (const [, description] of options) words(description);
  return { name: words(name), type, options: options.map(([option]) => option) };
}

function answer({ type, options }: ReturnType<typeof checkQuestion>, opinion: Opinion) {
  const { pSimple = 1, score = 1, relevance = 1, category = options[0] } = opinion;
  if (type === "score" && options.length === 2) {
    return { type, score: 1 - pSimple, probabilities: { 0: pSimple, 1: 1 - pSimple } };
  }
  if (type === "score") return { type, score: 2 * score, probabilities: { 0: 1 - score, 1: 0, 2: score } };
  if (options.includes("applicable")) {
    const probabilities = { applicable: relevance, not_established: 1 - relevance };
    return { type, choice: relevance >= 0.5 ? "applicable" : "not_established", probabilities };
  }
  return {
    type,
    choice: category,
    probabilities: Object.fromEntries(options.map((id) => [id, Number(id === category)])),
  };
}

function checkState(value: unknown): void {
  const state = fields(value, "latest_user", "prior_context", "assessment_stage", "history_partial");
  const turns = [...list(state.prior_context), ...list(state.assessment_stage)];
  checkConversation(state.latest_user, turns, state.history_partial);
}

function checkConversation(latestUser: unknown, turns: unknown[], partial: unknown): void {
  assert.equal(typeof partial, "boolean");
  assert.ok(list(latestUser).length > 0);
  list(latestUser).forEach(checkPart);
  for (const turn of turns) {
    const { user, status, steps } = fields(turn, "user", "status", "steps");
    assert.match(words(status), /^(completed|failed|interrupted|unknown)$/);
    [...list(user), ...list(steps).flatMap(list)].forEach(checkPart);
  }
}

function checkPart(part: unknown): void {
  const { kind } = part as Json;
  if (kind === "text") assert.equal(typeof fields(part, "kind", "text").text, "string");
  else if (kind === "unavailable") words(fields(part, "kind", "source_kind").source_kind);
  else {
    assert.equal(kind, "tool_activity");
    assert.match(words(fields(part, "kind", "tool", "status").status), /^(completed|failed|unknown)$/);
  }
}

/** Asserts that the value is an object with exactly these keys, and returns it. */
function fields(value: unknown, ...keys: string[]): Json {
  assert.deepEqual(Object.keys(value as Json).sort(), keys.sort());
  return value as Json;
}

function list(value: unknown): unknown[] {
  assert.ok(Array.isArray(value));
  return value;
}

function words(value: unknown): string {
  assert.ok(typeof value === "string" && value !== "");
  return value;
}
