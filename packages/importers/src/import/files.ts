// What a reader of another format needs, so that it finds files and reports their faults as the session importer does.
export { readUnlessDatabase } from "./formats.ts";
export { listFiles } from "./read.ts";
export { damage, has, type JsonRow, splitLines, toRow, tryRow } from "./rows.ts";
