export { type ImportedSession, readSessions } from "./import/read.ts";
