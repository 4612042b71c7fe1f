import type { GatewayMessageCreateDispatchData } from "@discordjs/core";
import type { SessionInfo } from "@discordjs/ws";
import type { ListenerContext } from "../adapter.ts";
import { type Gap, idAt, laterOf } from "./backfill.ts";

/** The cursor is written at every heartbeat, so it has to stay small. */
const MOST_DIRECT_CHATS = 1000;

/** How far an account's events have been stored, for the next connection on any replica. */
export class DiscordCursor {
  /** Each shard's, at its last stored event. Discord replays what follows, for as long as it keeps the session. */
  readonly sessions: Record<number, SessionInfo | null>;
  readonly #line: ListenerContext;
  /** The newest message of each shard. */
  readonly #heard: Record<number, string>;
  /** The newest last. Discord does not list a bot's direct chats. */
  readonly #directIds: Set<string>;

  constructor(line: ListenerContext) {
    const { heard = {}, directIds = [], ...sessions } = JSON.parse(line.cursor || "{}");
    this.sessions = sessions;
    this.#line = line;
    this.#heard = heard;
    this.#directIds = new Set(directIds);
  }

  /** What a shard's new session has to read back. An account's first one starts at the present. */
  gapOf(shard: number, guildIds: readonly string[]): Gap {
    this.#heard[shard] ??= idAt(Date.now());
    return { after: this.#heard[shard], guildIds, directIds: shard === 0 ? [...this.#directIds] : [] };
  }

  /** Call once the message and all before it are stored. It takes effect with the next `save`. */
  pass(
    shard: number,
    { id, channel_id, guild_id }: Pick<GatewayMessageCreateDispatchData, "id" | "channel_id" | "guild_id">,
  ): void {
    this.#heard[shard] = laterOf(id, this.#heard[shard] ?? id);
    if (guild_id) return;
    this.#directIds.delete(channel_id);
    const [oldest = ""] = this.#directIds.add(channel_id);
    if (this.#directIds.size > MOST_DIRECT_CHATS) this.#directIds.delete(oldest);
  }

  save(shard: number, session: SessionInfo | null): void {
    this.sessions[shard] = session;
    this.#line.remember(JSON.stringify({ ...this.sessions, heard: this.#heard, directIds: [...this.#directIds] }));
  }
}
