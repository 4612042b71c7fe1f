export { Folder, NOBODY } from "./folder.ts";
export { SANDBOX_NEEDS, startInSandbox } from "./sandbox.ts";
export { MOUNT, workspaceOf } from "./workspace.ts";
