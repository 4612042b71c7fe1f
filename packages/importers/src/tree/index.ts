export { checkTree } from "./check.ts";
export { exportLines } from "./export.ts";
