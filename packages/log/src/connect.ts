import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Nats } from "./streams.ts";
import { Wire } from "./wire.ts";

/** Older clusters accept two writes with the same expected sequence. */
const OLDEST_SERVER = "2.10.27";

export interface ConnectOptions {
  /** `nats://user:password@host:port`, or several separated by commas. */
  readonly url: string;
  readonly streamReplicas: number;
  readonly leaseMs: number;
}

export async function connectNats({ url, streamReplicas, leaseMs }: ConnectOptions): Promise<Nats> {
  const urls = url.split(",").map((one) => URL.parse(one.includes("://") ? one.trim() : `nats://${one.trim()}`));
  const [first] = urls;
  if (!first || urls.includes(null)) {
    throw new TurnpikeError("invalid", "bad_nats_url", "NATS_URL must look like nats://user:password@host:4222.");
  }
  const servers = urls.map((one) => one?.host ?? "");
  const [user, pass] = [decodeURIComponent(first.username), decodeURIComponent(first.password)];
  const refusal = (why: string, cause?: unknown) =>
    new TurnpikeError("unavailable", "nats_unavailable", `Cannot use NATS at ${servers.join(", ")}: ${why}`, { cause });

  const connection = await connect({
    servers,
    ...(pass ? { user, pass } : user && { token: user }),
    ...(first.protocol === "tls:" && { tls: {} }),
    name: "turnpike",
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 5000,
    noAsyncTraces: true,
  }).catch((cause: unknown) => {
    throw refusal(describeError(cause), cause);
  });

  const { version = "0", jetstream: enabled } = connection.info ?? {};
  const tooOld = version.localeCompare(OLDEST_SERVER, "en", { numeric: true }) < 0;
  if (tooOld || !enabled) {
    await connection.close();
    throw refusal(
      tooOld ? `it is version ${version}, and ${OLDEST_SERVER} is the oldest safe one.` : "JetStream is off.",
    );
  }
  const manager = await jetstreamManager(connection, { checkAPI: false });
  return { connection, wire: new Wire(connection), client: jetstream(connection), manager, streamReplicas, leaseMs };
}
