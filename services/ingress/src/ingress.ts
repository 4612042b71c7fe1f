import type { KeyRing } from "@turnpike/log";
import type { Plans } from "@turnpike/plans";
import type { Projections } from "@turnpike/projections";
import type { ServiceContext } from "@turnpike/service";
import type { Channels } from "./channels/index.ts";
import type { LazyGateway } from "./gateway/index.ts";

/** What the handlers of every way in share. */
export interface Ingress {
  readonly context: ServiceContext;
  readonly keys: KeyRing;
  /** Absent unless an account is configured. */
  readonly channels: Channels | undefined;
  readonly plans: Plans;
  readonly projections: Projections;
  readonly gateway: LazyGateway;
}

/** The largest request, over HTTP and gRPC alike. */
export const MAX_BODY_BYTES = 64 * 1024 * 1024;
