import { openAi } from "../openai.ts";
import type { ClientProtocol } from "../protocol.ts";
import { whole } from "./reply.ts";
import { read, understood } from "./request.ts";
import { ResponsesStream } from "./stream.ts";

export const openAiResponses: ClientProtocol = {
  ...openAi,
  name: "openai-responses",
  history: "input",
  understood,
  read,
  stream: (model) => new ResponsesStream(model),
  whole,
};
