export { type Embedded, embed } from "./embed.ts";
export { applyBeforeModel } from "./hooks.ts";
export { forgetErasedFiles, type Inference, openInference } from "./inference.ts";
export type { ModelCall, ModelCallContext, ModelCallResult } from "./model-call.ts";
export { transcribe } from "./transcribe.ts";
