import { expect, test } from "vitest";
import { createLogger } from "./logger.ts";

test("a line has no secret, nothing that a library attached to an error, and no text that a parser quoted", async () => {
  const lines = [];
  const logger = createLogger({
    level: "info",
    service: "router",
    secrets: () => ['s3"cret'],
    write: (line) => lines.push(line),
  });
  const cause = await Promise.try(() => JSON.parse("my diary\n    at home")).catch((error) => error);
  const err = Object.assign(new Error('key s3"cret was refused', { cause }), {
    code: "E_KEY",
    parameters: ["my diary"],
  });
  logger.warn({ err, sessionId: "s1" }, 'tried s3"cret');

  expect(lines.join()).not.toMatch(/diary|home|s3/);
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    {
      level: "warn",
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      service: "router",
      sessionId: "s1",
      msg: "tried [secret]",
      err: {
        type: "Error",
        code: "E_KEY",
        message: "key [secret] was refused",
        stack: expect.stringContaining("logger.test.ts"),
        cause: { type: "SyntaxError", message: "The input is malformed.", stack: expect.any(String) },
      },
    },
  ]);
});

test("a secret is hidden whole when it starts with another, and as a URL spells it", () => {
  const lines = [];
  const secrets = () => ["key-1234", "key-1234/more"];
  createLogger({ level: "info", secrets, write: (line) => lines.push(line) }).info("key-1234/more ?k=key-1234%2Fmore");
  expect(JSON.parse(lines[0]).msg).toBe("[secret] ?k=[secret]");
});
