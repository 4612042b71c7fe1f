import { createHash } from "node:crypto";
import { Message, Role } from "@turnpike/contracts/message";
import { textOf, textPart } from "@turnpike/contracts/parts";
import type { HookEdit } from "@turnpike/contracts/request_record";
import { hookEditsOf } from "@turnpike/session";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits, changesTo } from "./hook-edits.ts";

const said = (text: string) => Message.create({ role: Role.USER, parts: [textPart(text)] });
const textsOf = (messages: readonly Message[] | undefined) => messages?.map(({ parts }) => textOf(parts));
const hooked = (stored: Message[], hook: (text: string, isLast: boolean) => string) => {
  const messages = stored.map(({ parts }, index) => said(hook(textOf(parts), index === stored.length - 1)));
  return { stored, loaded: stored, rewritten: { messages, inputTokens: 0 } };
};

const HOOKS = {
  none: (text: string) => text,
  redact: (text: string) => text.replace(/\d/g, "#"),
  shout: (text: string) => text.toUpperCase(),
  appendToLast: (text: string, isLast: boolean) => (isLast ? `${text} (context)` : text),
};

const step = fc.record({
  added: fc.array(fc.oneof(fc.constantFrom("hi 1", "hi", ""), fc.string({ unit: "grapheme" })), { maxLength: 3 }),
  trimmed: fc.nat(2),
  hook: fc.constantFrom(...Object.values(HOOKS)),
  /** The runner starts from a snapshot of a release that knows no edits. */
  forgets: fc.nat(9).map((draw) => draw === 0),
});

test("whatever hooks do from step to step, the recorded edits give the messages that they passed", async () => {
  const holds = fc.asyncProperty(fc.array(step, { maxLength: 10 }), async (steps) => {
    let [history, inLog]: [Message[], HookEdit[]] = [[], []];
    for (const { added, trimmed, hook, forgets } of steps) {
      history = [...history.slice(trimmed), ...added.map(said)];
      const request = hooked(history, hook);
      const known = forgets ? [] : inLog;
      const edits = await changesTo(known, hook === HOOKS.none ? undefined : request);
      inLog = hookEditsOf({ edits, keepsEdits: known.length > 0 }, inLog);
      expect(textsOf(await applyEdits(history, inLog))).toEqual(textsOf(request.rewritten.messages));
      expect(await changesTo(inLog, request)).toEqual([]);
    }
  });
  await fc.assert(holds, { seed: 19, numRuns: 100 });
});

test("no message is given back if an edit's own message has changed", async () => {
  const edits = await changesTo([], hooked([said("memory, card 1")], HOOKS.redact));
  expect(await applyEdits([said("card 1")], edits)).toBeUndefined();
});

test.each([1000, 200_000, 3_000_000])(
  "a small change to %i bytes that do not compress is a small patch",
  async (bytes) => {
    const noise = createHash("shake128", { outputLength: bytes / 2 }).digest("hex");
    const request = hooked([said(`${noise.slice(0, 500)} secret ${noise.slice(500)}`)], (text) =>
      text.replace("secret", "#"),
    );
    const edits = await changesTo([], request);
    expect(edits[0]?.patch.length).toBeLessThan(50 + bytes / 1000);
    expect(textsOf(await applyEdits(request.stored, edits))?.[0] === textsOf(request.rewritten.messages)?.[0]).toBe(
      true,
    );
  },
);
