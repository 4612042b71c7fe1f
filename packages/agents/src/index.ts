export { Agents } from "./agents.ts";
export { planRefusal } from "./allowed.ts";
export { FileVersions, setupOf } from "./file-versions.ts";
export { instructionsFrom, type SourceFile, storedFiles } from "./files.ts";
export type { ResolvedAgent } from "./resolved.ts";
