export { onCommits } from "./commits.ts";
export { FIND_GATEWAY } from "./rpc.ts";
export { assignmentIdOf, gatewaySessionOf, Tasks, unknownTask } from "./tasks.ts";
