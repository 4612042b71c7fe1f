export { checkTree } from "./check.ts";
export { exportLines } from "./export.ts";
export type { Tree } from "./nodes.ts";
