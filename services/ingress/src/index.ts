import { setTimeout as sleep } from "node:timers/promises";
import { apiServices } from "@turnpike/api";
import { lazy } from "@turnpike/concurrency";
import { accountsOf } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { LazyGateway } from "@turnpike/gateway";
import { openPlans } from "@turnpike/plans";
import { openProjections } from "@turnpike/projections";
import type { Service, ServiceContext } from "@turnpike/service-kit";
import { SignIn } from "@turnpike/sign-in";
import { AdmissionControl } from "./admission.ts";
import { authenticator } from "./authenticate.ts";
import { serveGatewayAddress } from "./gateway-address.ts";
import { startGrpc } from "./grpc.ts";
import { startHttp } from "./http/server.ts";
import { OpenStreams } from "./open-streams.ts";
import { requestCounter } from "./server-context.ts";
import { openCertificate, type TlsFiles } from "./tls.ts";

export interface Listening {
  readonly host: string;
  /** With zero, the operating system chooses a free port. */
  readonly httpPort: number;
  readonly grpcPort: number;
  readonly tls?: TlsFiles | undefined;
  /** How long the replica keeps serving after it is told to stop, so that load balancers have time to notice. */
  readonly lingerMs?: number;
}

/** Serves the API, the gateway, the chat connector and the console. Resolves with the ports that it listens on. */
export async function startIngress(context: ServiceContext, listening: Listening): Promise<Service & Listening> {
  if (Object.keys(context.config().keys).length === 0) {
    throw new TurnpikeError("invalid", "no_keys", 'Ingress would refuse every call: the config has no "keys".');
  }
  const { host, tls, lingerMs } = listening;
  const certificate = tls && (await openCertificate(context, tls));
  const { keys } = context;
  const [plans] = await Promise.all([openPlans(context), context.agents.open()]);
  const gateway = new LazyGateway(context, plans);
  const hasChannels = Object.keys(accountsOf(context.config().channels)).length > 0;
  const channels = hasChannels ? await (await import("@turnpike/chat")).startChannels(context) : undefined;
  const knowledge = lazy(async () => new (await import("@turnpike/knowledge")).Knowledge(context));
  const api = { context, channels, keys, plans, gateway, knowledge, projections: openProjections(context) };
  const streams = new OpenStreams();
  const signIn = new SignIn(context);
  const serverContext = {
    services: apiServices(api).map((service) => streams.include(service)),
    authenticate: authenticator(context.config, keys, signIn),
    signIn,
    admission: new AdmissionControl(context.config),
    count: requestCounter(context),
    certificate,
    streams,
  };
  const grpc = await startGrpc(context, { host, port: listening.grpcPort }, serverContext);
  const http = await startHttp(api, { host, port: listening.httpPort }, serverContext);
  const withdraw = serveGatewayAddress(context.bus, host, http.port, certificate);
  return {
    host,
    httpPort: http.port,
    grpcPort: grpc.port,
    async stop() {
      for (const server of [http, grpc]) server.retire();
      await withdraw();
      if (lingerMs) await sleep(lingerMs);
      streams.drain();
      await Promise.all([http.stop(), grpc.stop(), channels?.stop()]);
      await (await knowledge.peek())?.close();
      await Promise.all([gateway.close(), plans.close(), api.projections.close()]);
    },
  };
}
