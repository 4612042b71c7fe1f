import { AgentPrompt } from "@turnpike/contracts/request_record";
import { expect, test } from "vitest";
import { withoutSecrets, withSecrets } from "./prompt-secrets.ts";

const SECRETS = ['open "sesame"', "12345678"];
const schema = { type: "object", description: `Send ${SECRETS[0]}.`, maximum: 12345678 };
const prompt = AgentPrompt.create({
  text: `Say ${SECRETS[0]}, and leave [secret] alone.`,
  tools: [{ name: "open", description: "See /?key=open%20%22sesame%22", parameters: JSON.stringify(schema) }],
});
const stored = withoutSecrets(prompt, SECRETS);

test("a stored prompt holds no secret in any spelling, and gets each back", () => {
  expect(JSON.stringify(stored)).not.toContain("sesame");
  expect(withSecrets(stored, SECRETS)).toEqual({ ...prompt, hidesSecret: false });
});

test("without the secret, a prompt says that it hides one, and its schemas are still JSON", () => {
  const { text, tools, hidesSecret } = withSecrets(stored, []);
  expect([text, hidesSecret]).toEqual(["Say [secret], and leave [secret] alone.", true]);
  expect(JSON.parse(tools[0]?.parameters ?? "")).toEqual({ ...schema, description: "Send [secret]." });
});
