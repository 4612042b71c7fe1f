export { neutralRequest } from "./neutral-request.ts";
export { rebuildRequest } from "./rebuild.ts";
export { type RecordedStep, readSteps } from "./steps.ts";
