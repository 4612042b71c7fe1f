import { expect, test } from "vitest";
import { paragraphsOf } from "./content.ts";
import { clock, modelsFor, system, text, tool, toolResult, user } from "./models.fixture.ts";

test("asked the time, it calls the clock and reports the result under its label", async () => {
  const { ask } = modelsFor({});
  const messages = [user("What time is it?")];
  const { message } = await ask("scripted/small", { messages, tools: [clock] });
  const { id, name } = message.parts[0].kind.value;
  expect(name).toBe("clock");

  const answer = await ask("scripted/large", { messages: [...messages, message, tool(toolResult(id, text("noon")))] });
  expect(paragraphsOf(answer.message.parts)).toBe("[scripted large model] The tool answered: noon");
  expect(answer.attempts[0].costUsd).toBeGreaterThan(0);
  expect((await ask("scripted/small", { messages, tools: [clock], toolChoice: "none" })).finish).toBe("stop");
});

test("its summary is short and labelled", async () => {
  const messages = [system("Summarise the conversation."), user("We planned the release. ".repeat(500))];
  const summary = paragraphsOf((await modelsFor({}).ask("scripted/small", { messages })).message.parts);
  expect(summary).toMatch(/^\[scripted small model\] In place of a summary.{0,40}We planned the release.{0,400}$/);
});
