export { anthropic } from "./anthropic/index.ts";
export { Fields } from "./fields.ts";
export { openAiChat } from "./openai-chat/index.ts";
export { openAiResponses } from "./openai-responses/index.ts";
export type * from "./protocol.ts";
export { readNewestUserMessage, readPrompt } from "./request.ts";
