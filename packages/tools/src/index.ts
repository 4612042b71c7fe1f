export {
  builtInToolsOf,
  CATALOG,
  isLocalTool,
  needsCatalog,
  QUICK_CALL,
  QUICK_MS,
  serverOf,
  serversOf,
  unknownTools,
} from "./catalog.ts";
export { eraseToolData } from "./erase.ts";
export { readResult } from "./results/read-result.ts";
export { storeResult, toResult } from "./results/store.ts";
export { type CallContext, invalidArguments, type Output, type Tool, textOutput } from "./tool.ts";
