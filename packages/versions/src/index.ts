export { type Draft, Editor, publishable, type Rules, type Seen } from "./editor.ts";
export { type History, lastEdit } from "./history.ts";
export { ownName } from "./own-name.ts";
export { type Kind, VersionStore } from "./store.ts";
