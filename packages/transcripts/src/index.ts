export { convertOpenClawConfig } from "./config/convert.ts";
export { readSessions } from "./import/read.ts";
