// A prompt may hold a variable of the config file, and an MCP server may quote its own key in a tool's description. The
// stored copy has a digest in place of each secret, so that neither NATS nor a backup holds one.
import { hash } from "node:crypto";
import { mask, spellingsOf } from "@turnpike/config";
import type { AgentPrompt } from "@turnpike/contracts/request_record";

const MARKER = /\[secret [\w-]{16}\]/g;
const markerOf = (secret: string) => `[secret ${hash("sha256", secret, "base64url").slice(0, 16)}]`;

export function withoutSecrets(prompt: AgentPrompt, secrets: readonly string[]): AgentPrompt {
  return mapTexts(prompt, (text) => mask(text, secrets, markerOf));
}

/** Puts back the secrets that are among those given. Any other becomes "[secret]". */
export function withSecrets(stored: AgentPrompt, secrets: readonly string[]): AgentPrompt & { hidesSecret: boolean } {
  const known = new Map(secrets.flatMap(spellingsOf).map((secret) => [markerOf(secret), secret]));
  let hidesSecret = false;
  const prompt = mapTexts(stored, (text) =>
    text.replace(MARKER, (marker) => {
      hidesSecret ||= !known.has(marker);
      return known.get(marker) ?? "[secret]";
    }),
  );
  return { ...prompt, hidesSecret };
}

function mapTexts(prompt: AgentPrompt, change: (text: string) => string): AgentPrompt {
  const tools = prompt.tools.map((tool) => ({
    ...tool,
    description: change(tool.description),
    // Only within strings, because a schema with "[secret]" in place of a number or a keyword would not be JSON.
    parameters: tool.parameters.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (string) => change(string)),
  }));
  return { ...prompt, text: change(prompt.text), tools };
}
