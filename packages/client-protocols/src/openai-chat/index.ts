import { openAi } from "../openai.ts";
import type { ClientProtocol } from "../protocol.ts";
import { ChatStream, whole } from "./reply.ts";
import { read, understood } from "./request.ts";

export const openAiChat: ClientProtocol = {
  ...openAi,
  name: "openai-chat",
  history: "messages",
  understood,
  read,
  stream: (model, body) => new ChatStream(model, body.optionalChild("stream_options")?.flag("include_usage") ?? false),
  whole,
};
