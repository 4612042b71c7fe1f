export { type Inference, openInference } from "./inference.ts";
export type { ModelCall, ModelCallContext } from "./model-call.ts";
export { transcribe } from "./transcribe.ts";
