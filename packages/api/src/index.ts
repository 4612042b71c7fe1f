// The handlers of the public API, which ingress serves over gRPC and HTTP.

export type { ApiMethod, ApiService } from "./api-service.ts";
export type { ApiContext } from "./context.ts";
export { askHostedAgent } from "./hosted-agent.ts";
export { apiServices } from "./services.ts";
