export { startRouter } from "./router.ts";
