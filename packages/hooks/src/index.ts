export { type HookOrigin, Hooks, isDenial } from "./hooks.ts";
