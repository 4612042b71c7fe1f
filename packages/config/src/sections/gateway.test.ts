import { expect, test } from "vitest";
import { parseConfig } from "../load.ts";

const plans = { auto: { mode: "fixed", candidates: ["scripted/small"] } };
const parse = (gateway: object) => parseConfig({ plans, gateway }).gateway;

test("takes the names that clients send, and origins as browsers spell them", () => {
  const aliases = { "gpt-4.1": "auto", "openai/gpt-4.1": "auto", "llama3.2:3b": "auto" };
  const corsOrigins = ["https://app.example.com", "http://[::1]:5173", "tauri://localhost"];
  expect(parse({ aliases, corsOrigins })).toEqual({ aliases, corsOrigins });
  expect(parse({}).aliases.constructor).toBeUndefined();
});

test.each([
  [{ aliases: { "gpt-4.1": "atuo" } }, 'gateway.aliases["gpt-4.1"]: unknown plan "atuo"; did you mean "auto"?'],
  [{ aliases: { one: "two", two: "auto" } }, 'unknown plan "two"'],
  [{ aliases: { auto: "auto" } }, "is the name of a plan"],
  [{ aliases: { "agent/main": "auto" } }, "hosted agent"],
  [{ aliases: { "gpt-*-mini": "auto" } }, "up to 128 letters"],
  [{ corsOrigins: ["*"] }, "without wildcards"],
  [{ corsOrigins: ["null"] }, "expected one origin"],
  [{ corsOrigins: ["localhost:5173"] }, "expected one origin"],
  [{ corsOrigins: ["https://App.example.com:443/"] }, 'sends this origin as "https://app.example.com"'],
])("refuses %j", (gateway, message) => {
  expect(() => parse(gateway)).toThrow(message);
});
