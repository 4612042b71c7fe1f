export { lockDataDir } from "./lock.ts";
export { startNats } from "./nats.ts";
export { startPostgres } from "./postgres.ts";
export { natsBinary } from "./programs/nats.ts";
export type { LocalServer } from "./server.ts";
