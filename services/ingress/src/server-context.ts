import type { ApiService } from "@turnpike/api";
import type { ServiceContext } from "@turnpike/service-kit";
import type { SignIn } from "@turnpike/sign-in";
import { Histogram } from "prom-client";
import type { AdmissionControl } from "./admission.ts";
import type { Authenticate } from "./authenticate.ts";
import type { OpenStreams } from "./open-streams.ts";
import type { Certificate } from "./tls.ts";

/** This is longer than load balancers keep an idle connection, so they never reuse one that a server is closing. */
export const IDLE_CONNECTION_MS = 75_000;

/** What the HTTP server and the gRPC server share. */
export interface ServerContext {
  readonly services: readonly ApiService[];
  readonly authenticate: Authenticate;
  readonly signIn: SignIn;
  readonly admission: AdmissionControl;
  readonly certificate: Certificate | undefined;
  readonly streams: OpenStreams;
  /** Records a request in the metrics. `route` is never text from the caller. `code` is "ok", "left" or an error code. */
  count(route: string, code: string, startedAt: number): void;
}

export interface IngressServer {
  readonly port: number;
  /** Goes on serving, but tells load balancers and clients to go elsewhere. */
  retire(): void;
  stop(): Promise<void>;
}

export function requestCounter({ metrics }: ServiceContext): ServerContext["count"] {
  const duration = new Histogram({
    name: "turnpike_request_seconds",
    help: "HTTP and gRPC requests, until the end of their answer.",
    labelNames: ["route", "code"],
    buckets: [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 180],
    registers: [metrics],
  });
  return (route, code, startedAt) => duration.observe({ route, code }, (performance.now() - startedAt) / 1000);
}
