export { Hooks, isDenial, type Origin } from "./hooks.ts";
