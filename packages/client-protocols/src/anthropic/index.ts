import { namedEvent } from "../events.ts";
import type { ClientProtocol } from "../protocol.ts";
import { error, MessagesStream, whole } from "./reply.ts";
import { read, understood } from "./request.ts";

export const anthropic: ClientProtocol = {
  name: "anthropic",
  history: "messages",
  understood,
  read,
  stream: (model) => new MessagesStream(model),
  whole,
  keepAlive: namedEvent("ping"),
  error,
  overflow: (tokens, limit) => `prompt is too long: ${tokens} tokens > ${limit} maximum.`,
};
