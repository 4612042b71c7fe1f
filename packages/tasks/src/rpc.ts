import { GatewayAddress, GatewayAddressRequest } from "@turnpike/contracts/task";
import type { RpcMethod } from "@turnpike/nats";

/** The RPC that asks a running ingress for its HTTP address. */
export const FIND_GATEWAY: RpcMethod<GatewayAddressRequest, GatewayAddress> = {
  service: "ingress",
  name: "find-gateway",
  request: GatewayAddressRequest,
  response: GatewayAddress,
};
