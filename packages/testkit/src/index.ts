export { freePort } from "./free-port.ts";
export type { TestServer } from "./server-control.ts";
export { sharedData } from "./shared-data.ts";
export { startTestNats, startTestPostgres, type TestPostgres } from "./test-servers.ts";
