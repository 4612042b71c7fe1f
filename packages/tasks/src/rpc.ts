import { GatewayAddress, GatewayAddressRequest } from "@turnpike/contracts/task";
import type { RpcMethod } from "@turnpike/nats";

/** Where an ingress that is alive now serves HTTP. */
export const FIND_GATEWAY: RpcMethod<GatewayAddressRequest, GatewayAddress> = {
  service: "ingress",
  name: "find-gateway",
  request: GatewayAddressRequest,
  response: GatewayAddress,
};
