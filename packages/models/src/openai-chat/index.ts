import type { Protocol } from "../protocol.ts";
import { ChatReader } from "./reader.ts";
import { writeRequest } from "./request.ts";

export const openAiChat: Protocol = {
  path: "/chat/completions",
  headers: (apiKey): Record<string, string> => (apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
  write: writeRequest,
  read: (answer) => new ChatReader(answer),
};
