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
export { audiencesOf, audiencesOfSession, isApiConversation, userAudience } from "./memory/audience.ts";
export { eraseMemoriesOfUser, memoriesOfUser } from "./memory/erasure.ts";
export { setLatestSession } from "./memory/latest-session.ts";
export { hasMemory, hasRecall } from "./memory/tools.ts";
export { readMemories } from "./memory/view.ts";
export { readResult } from "./results/read-result.ts";
export { isResultBlob, storeResult, toResult } from "./results/store.ts";
export { invalidArguments, type Output, type Tool, type ToolContext, textOutput } from "./tool.ts";
