export { onCommits } from "./commits.ts";
export { FIND_GATEWAY } from "./procedures.ts";
export { gatewaySessionOf, Tasks } from "./tasks.ts";
