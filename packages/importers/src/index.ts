export { convertOpenClawConfig } from "./config/convert.ts";
export { type Imported, readSessions } from "./import/read.ts";
