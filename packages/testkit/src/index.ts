export { freePort } from "./free-port.ts";
export { sharedData } from "./shared-data.ts";
export { startTestNats, startTestPostgres, type TestPostgres, type TestServer } from "./test-servers.ts";
