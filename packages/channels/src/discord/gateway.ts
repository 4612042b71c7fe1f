import { type GatewayDispatchPayload, GatewayIntentBits } from "@discordjs/core";
import type { REST } from "@discordjs/rest";
import { CloseCodes, type SessionInfo, WebSocketManager, WebSocketShardEvents } from "@discordjs/ws";
import type { Line } from "../adapter.ts";
import { aborted } from "../lifetime.ts";

const { GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;

/**
 * Holds a connection for each shard. Discord takes no acknowledgements, but replays what follows a sequence number
 * when a session is resumed. So the cursor holds each shard's session, at the last event that has been stored.
 */
export async function holdGateway(
  token: string,
  rest: REST,
  take: (event: GatewayDispatchPayload) => Promise<void>,
  line: Line,
  signal: AbortSignal,
): Promise<void> {
  const stored: Record<number, SessionInfo | null> = JSON.parse(line.cursor || "{}");
  const received = { ...stored };
  const connected = new Set<number>();
  const { promise: lost, reject } = Promise.withResolvers<never>();
  let progress: Promise<unknown> = Promise.resolve();
  let ended = false;
  /** At once, because the library would go on to discard a session that can still be resumed. */
  const fail = (error: unknown) => {
    ended = true;
    reject(error);
  };

  const gateway = new WebSocketManager({
    token,
    rest,
    intents: GuildMessages | DirectMessages | MessageContent,
    retrieveSessionInfo(shard) {
      // The library cannot be stopped while it waits to reconnect, except by never answering this.
      return ended ? new Promise(() => {}) : (received[shard] ?? null);
    },
    updateSessionInfo(shard, session) {
      received[shard] = session;
      if (session || ended) return;
      stored[shard] = null;
      line.remember(JSON.stringify(stored));
    },
  });
  gateway.on(WebSocketShardEvents.Dispatch, (event, shard) => {
    const session = received[shard];
    progress = Promise.all([progress, take(event)])
      .then(() => {
        if (ended || !session || session.sessionId !== received[shard]?.sessionId) return;
        stored[shard] = { ...session, sequence: event.s ?? session.sequence };
        line.remember(JSON.stringify(stored));
      })
      .catch(fail);
  });
  const onConnected = async (shard: number) => {
    if (connected.add(shard).size === (await gateway.getShardCount())) line.report();
  };
  gateway.on(WebSocketShardEvents.Ready, (_, shard) => onConnected(shard));
  gateway.on(WebSocketShardEvents.Resumed, onConnected);
  gateway.on(WebSocketShardEvents.Closed, (code, shard) => {
    connected.delete(shard);
    if (!ended) line.report(`The Gateway closed with code ${code}.`);
  });
  gateway.on(WebSocketShardEvents.Error, fail);
  gateway.on(WebSocketShardEvents.SocketError, fail);

  gateway.connect().catch(fail);
  try {
    await Promise.race([lost, aborted(signal)]);
  } finally {
    ended = true;
    // A normal close would end the session, and the next owner could not resume it.
    void gateway.destroy({ code: CloseCodes.Resuming });
  }
}
