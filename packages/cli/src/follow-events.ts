import { createClient, type RenewingConnection } from "@turnpike/client";
import { TurnpikeError } from "@turnpike/contracts/error";
import { EventServiceDefinition, type SessionEvents } from "@turnpike/contracts/event_service";

/** Follows the events, and goes on from its cursor when a login's token expires or the caller's access changes. */
export async function* followEvents({ url, key }: RenewingConnection, start?: string): AsyncGenerator<SessionEvents> {
  const currentKey = async () => (typeof key === "string" ? key : key());
  for (let cursor = start; ; ) {
    const used = await currentKey();
    try {
      for await (const news of createClient(EventServiceDefinition, { url, key: used }).follow({ cursor })) {
        cursor = news.cursor;
        yield news;
      }
      return;
    } catch (error) {
      const code = error instanceof TurnpikeError ? error.code : "";
      const isRenewed = code === "token_expired" && (await currentKey()) !== used;
      if (!isRenewed && code !== "access_changed") throw error;
    }
  }
}
