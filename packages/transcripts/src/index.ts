export { convertOpenClawConfig } from "./config/convert.ts";
export { type ImportedSession, readSessions } from "./import/read.ts";
