import {
  type API,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  GatewayIntentBits,
  GatewayOpcodes,
} from "@discordjs/core";
import { CloseCodes, WebSocketManager, WebSocketShardEvents } from "@discordjs/ws";
import type { ListenerContext } from "../adapter.ts";
import { aborted } from "../lifetime.ts";
import { missedMessages } from "./backfill.ts";
import { DiscordCursor } from "./cursor.ts";

const { GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;

/**
 * Keeps a Gateway connection open for each shard. Discord has no acknowledgements, but it replays the events after a
 * sequence number when a session is resumed. A new session gets no replay, so it first backfills from history.
 */
export async function holdGateway(
  token: string,
  api: API,
  take: (event: GatewayDispatchPayload) => Promise<void>,
  line: ListenerContext,
  signal: AbortSignal,
): Promise<void> {
  const cursor = new DiscordCursor(line);
  const received = { ...cursor.sessions };
  const connected = new Set<number>();
  const { promise: lost, reject } = Promise.withResolvers<never>();
  let progress: Promise<unknown> = Promise.resolve();
  /** New events wait for the missed ones, so that a chat keeps its order. */
  let caughtUp = Promise.resolve();
  let ended = false;
  /** Sets `ended` at once, because the library would otherwise discard a session that can still be resumed. */
  const fail = (error: unknown) => {
    ended = true;
    reject(error);
  };

  const gateway = new WebSocketManager({
    token,
    rest: api.rest,
    intents: GuildMessages | DirectMessages | MessageContent,
    retrieveSessionInfo(shard) {
      // The only way to stop the library while it waits to reconnect is to never resolve this call.
      return ended ? new Promise(() => {}) : (received[shard] ?? null);
    },
    updateSessionInfo(shard, session) {
      received[shard] = session;
      if (!session && !ended) cursor.save(shard, null);
    },
  });

  /** Delivers the missed messages. The cursor moves only at the end, since the chats are read one after another. */
  async function backfill(shard: number, guildIds: string[]): Promise<void> {
    const missed = [];
    for await (const message of missedMessages(api, cursor.gapOf(shard, guildIds))) {
      if (ended) return;
      await take({ op: GatewayOpcodes.Dispatch, t: GatewayDispatchEvents.MessageCreate, s: 0, d: message });
      missed.push({ id: message.id, channel_id: message.channel_id, guild_id: message.guild_id });
    }
    for (const message of missed) cursor.pass(shard, message);
  }

  /** Reports the account as connected only once it has caught up, so a failing backfill is retried with backoff. */
  function onConnected(shard: number): void {
    connected.add(shard);
    Promise.all([gateway.getShardCount(), caughtUp]).then(([shards]) => {
      if (connected.size === shards && !ended) line.report();
    }, fail);
  }

  gateway.on(WebSocketShardEvents.Dispatch, (event, shard) => {
    const session = received[shard];
    progress = Promise.all([progress, caughtUp.then(() => (ended ? undefined : take(event)))])
      .then(() => {
        if (ended || !session || session.sessionId !== received[shard]?.sessionId) return;
        if (event.t === GatewayDispatchEvents.MessageCreate) cursor.pass(shard, event.d);
        cursor.save(shard, { ...session, sequence: event.s ?? session.sequence });
      })
      .catch(fail);
  });
  gateway.on(WebSocketShardEvents.Ready, ({ guilds }, shard) => {
    const guildIds = guilds.map(({ id }) => id);
    caughtUp = Promise.all([caughtUp, progress]).then(() => backfill(shard, guildIds));
    onConnected(shard);
  });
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
