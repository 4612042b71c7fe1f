import type { API, APIMessage, GatewayMessageCreateDispatchData } from "@discordjs/core";
import { DiscordAPIError } from "@discordjs/rest";
import { isWrittenByPerson } from "./incoming.ts";

const PAGE = 100;
const EPOCH_MS = Date.UTC(2015, 0);
/** Older messages are not backfilled, because an answer to them would confuse more than it would help. */
const OLDEST_MS = 86_400_000;

/** The chats in which a shard may have missed messages, and the id of the last message that it received. */
export interface Gap {
  readonly after: string;
  readonly guildIds: readonly string[];
  readonly directIds: readonly string[];
}

/** The Discord id for a point in time. An id starts with its timestamp, so it can be compared with message ids. */
export function idAt(timeMs: number): string {
  return String(BigInt(timeMs - EPOCH_MS) << 22n);
}

export function laterOf(one: string, other: string): string {
  return BigInt(one) > BigInt(other) ? one : other;
}

/** Ignores Discord API errors, so that a deleted or inaccessible chat does not block the messages of other chats. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof DiscordAPIError)) throw error;
}

/** Reads the messages that the Gateway will not replay from each chat's history, in order and as Gateway events. */
export async function* missedMessages(api: API, gap: Gap): AsyncGenerator<GatewayMessageCreateDispatchData> {
  const after = laterOf(gap.after, idAt(Date.now() - OLDEST_MS));
  for (const channelId of gap.directIds) yield* history(api, channelId, after);
  for (const guildId of gap.guildIds) {
    const channels = (await api.guilds.getChannels(guildId).catch(unlessGone)) ?? [];
    const { threads = [] } = (await api.guilds.getActiveThreads(guildId).catch(unlessGone)) ?? {};
    const members = new Map<string, GatewayMessageCreateDispatchData["member"]>();
    for (const channel of [...channels, ...threads]) {
      const last = ("last_message_id" in channel && channel.last_message_id) || after;
      if (laterOf(last, after) === after) continue;
      for await (const message of history(api, channel.id, after)) {
        // The history does not give the sender's roles, which bindings and approvals go by.
        const { id } = message.author;
        if (!members.has(id)) members.set(id, await api.guilds.getMember(guildId, id).catch(unlessGone));
        yield { ...message, guild_id: guildId, member: members.get(id) };
      }
    }
  }
}

async function* history(api: API, channelId: string, after: string): AsyncGenerator<APIMessage> {
  const page = (await api.channels.getMessages(channelId, { after, limit: PAGE }).catch(unlessGone)) ?? [];
  page.sort((one, other) => Number(BigInt(one.id) - BigInt(other.id)));
  // The original text was never received, so an edited message is treated as new.
  for (const message of page.filter(isWrittenByPerson)) yield { ...message, edited_timestamp: null };
  const last = page[PAGE - 1];
  if (last) yield* history(api, channelId, last.id);
}
