import { createHmac } from "node:crypto";
import type { Logger, WebClientOptions } from "@slack/web-api";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Line, WebhookCall } from "../adapter.ts";
import { aborted } from "../lifetime.ts";
import { requireSignature } from "../signature.ts";
import type { Payload } from "./incoming.ts";

const MOST_SKEW_SECONDS = 300;

/** The payload of an Events API request that Slack has signed. */
export function verifiedPayload({ headers, body }: WebhookCall, signingSecret: string): Payload {
  const timestamp = headers["x-slack-request-timestamp"];
  const signature = createHmac("sha256", signingSecret).update(`v0:${timestamp}:`).update(body).digest("hex");
  requireSignature(headers["x-slack-signature"], `v0=${signature}`);
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= MOST_SKEW_SECONDS)) {
    throw new TurnpikeError("unauthenticated", "stale_signature", "The request was signed over five minutes ago.");
  }
  const isForm = headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
  return JSON.parse(isForm ? (new URLSearchParams(body.toString()).get("payload") ?? "{}") : body.toString());
}

/** One Socket Mode connection. It is closed before this ends, so reconnecting cannot use up Slack's ten. */
export async function holdSocket(
  appToken: string,
  clientOptions: WebClientOptions & { logger: Logger },
  take: (payload: Payload) => Promise<void>,
  line: Line,
  signal: AbortSignal,
): Promise<void> {
  const { SocketModeClient } = await import("@slack/socket-mode");
  const { logger } = clientOptions;
  const socket = new SocketModeClient({ appToken, clientOptions, logger, autoReconnectEnabled: false });
  const { promise: lost, reject } = Promise.withResolvers<never>();
  socket.on("connected", () => line.report());
  socket.on("disconnected", () => reject(new Error("The socket was closed.")));
  socket.on("slack_event", ({ body, ack }: { body: Payload; ack(): Promise<void> }) => {
    take(body).then(ack).catch(reject);
  });
  socket.start().catch(reject);
  try {
    await Promise.race([lost, aborted(signal)]);
  } finally {
    void socket.disconnect();
  }
}
