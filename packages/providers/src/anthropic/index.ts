import type { ProviderProtocol } from "../protocol.ts";
import { passThrough } from "./pass-through.ts";
import { AnthropicReader } from "./reader.ts";
import { writeRequest } from "./request.ts";

export const anthropic: ProviderProtocol = {
  path: "/messages",
  headers: (apiKey) => ({ "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }),
  write: writeRequest,
  read: (answer) => new AnthropicReader(answer),
  passThrough,
};
