export { onCommits } from "./commits.ts";
export { FIND_GATEWAY } from "./rpc.ts";
export { gatewaySessionOf, Tasks } from "./tasks.ts";
