import { readFileSync } from "node:fs";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { type ConnectionOptions, connect, credsAuthenticator } from "@nats-io/transport-node";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { BatchingClient } from "./batching-client.ts";
import { CrashGuard } from "./crash-guard.ts";
import { isOlderThan, type Nats } from "./streams.ts";
import type { Tracer } from "./tracer.ts";

/** The oldest supported NATS version. An older cluster can accept two writes with the same expected sequence. */
const OLDEST_SERVER = "2.10.27";

export interface ConnectOptions {
  /** `nats://user:password@host:port` or `tls://…`, or several separated by commas. The first has the credentials. */
  readonly url: string;
  readonly streamReplicas: number;
  readonly leaseMs: number;
  readonly tracer?: Tracer | undefined;
  /** Is told of each piece of stored work that is given up, because it cannot be read or keeps killing its process. */
  readonly onWorkFailed?: (error: TurnpikeError) => void;
}

export async function connectNats(options: ConnectOptions): Promise<Nats> {
  const { url, streamReplicas, leaseMs, tracer, onWorkFailed = () => {} } = options;
  const urls = url.split(",").map((one) => URL.parse(one.includes("://") ? one.trim() : `nats://${one.trim()}`));
  const [first] = urls;
  if (!first || urls.includes(null)) {
    throw new TurnpikeError("invalid", "bad_nats_url", "NATS_URL must look like nats://user:password@host:4222.");
  }
  const servers = urls.map((one) => one?.host ?? "");
  const refusal = (why: string, cause?: unknown) =>
    new TurnpikeError("unavailable", "nats_unavailable", `Cannot use NATS at ${servers.join(", ")}: ${why}`, { cause });

  const connection = await connect({
    servers,
    ...securityOf(first),
    name: "turnpike",
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 5000,
    noAsyncTraces: true,
  }).catch((cause: unknown) => {
    throw refusal(describeError(cause), cause);
  });

  const { version = "0", jetstream: enabled } = connection.info ?? {};
  const tooOld = isOlderThan(connection, OLDEST_SERVER);
  if (tooOld || !enabled) {
    await connection.close();
    throw refusal(
      tooOld ? `it is version ${version}, and ${OLDEST_SERVER} is the oldest safe one.` : "JetStream is off.",
    );
  }
  const manager = await jetstreamManager(connection, { checkAPI: false });
  const [batching, client] = [new BatchingClient(connection), jetstream(connection)];
  const crashGuard = new CrashGuard(connection, batching, onWorkFailed);
  return { connection, batching, client, manager, crashGuard, streamReplicas, leaseMs, tracer };
}

/**
 * Reads the credentials and TLS settings from the URL. As in a Postgres URL, the query parameters name files. The files
 * are read at each connect, so they can be renewed without a restart.
 */
function securityOf({ protocol, username, password, searchParams }: URL): ConnectionOptions {
  const { ca: caFile, cert: certFile, key: keyFile, creds, ...others } = Object.fromEntries(searchParams);
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    const message = `NATS_URL has the parameter "${unknown}". It takes ca, cert, key and creds.`;
    throw new TurnpikeError("invalid", "bad_nats_url", message);
  }
  const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)];
  return {
    ...(pass ? { user, pass } : user && { token: user }),
    ...(creds && { authenticator: credsAuthenticator(() => readFileSync(creds)) }),
    ...((protocol === "tls:" || caFile || certFile) && { tls: { caFile, certFile, keyFile } }),
  };
}
