export { type Inference, openInference } from "./inference.ts";
export type { CallContext, ModelCall } from "./model-call.ts";
export { transcribe } from "./transcribe.ts";
