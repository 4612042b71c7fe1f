export { Folder, NOBODY } from "./folder.ts";
export { MOUNT, workspaceOf } from "./workspace.ts";
