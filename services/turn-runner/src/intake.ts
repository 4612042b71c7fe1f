import type { InboxItem } from "@turnpike/contracts/work";
import { type Address, addressKey, type Delivery, InFlight } from "@turnpike/log";
import { DRAIN_MS, type Service, type ServiceContext } from "@turnpike/service";
import type { ActiveSession } from "./active-session.ts";
import { FairShare } from "./fair-share.ts";

const LOOK_EVERY_MS = 500;
const LARGEST_STEP = 256;

/**
 * Hands inbox items to their sessions, as many sessions at once as the replica has places.
 *
 * A full replica normally leaves the rest in the inbox, for whichever replica has room first. But the inbox is one
 * line, so while it holds several tenants' items a full replica reads on, to find those behind another's burst.
 */
export async function startIntake(
  { bus, config }: ServiceContext,
  open: (address: Address, onIdle: () => void) => ActiveSession,
  onError: (error: unknown) => void,
): Promise<Service> {
  const places = config().runtime.maxTurnsPerReplica;
  const share = new FairShare(places);
  const sessions = new InFlight<string, ActiveSession>();
  let wasFull = false;
  let readsOn = false;
  /** Runs only while the replica is busy. */
  let timer: NodeJS.Timeout | undefined;
  // Small steps, so that replicas which read on together get like shares.
  const room = () => places + (readsOn ? share.waitingItems + Math.min(places, LARGEST_STEP) : 0);

  function take(delivery: Delivery<InboxItem>): void {
    const key = addressKey(delivery.address);
    let session = sessions.get(key);
    if (!session && share.enter(delivery)) {
      session = open(delivery.address, () => {
        sessions.delete(key);
        for (const next of share.leave(delivery.address.tenant)) take(next);
      });
      sessions.set(key, session);
      wasFull ||= sessions.size === places;
      if (wasFull) timer ??= lookLater();
    }
    if (session) session.take(delivery);
    else worker.resize(room());
  }

  async function look(): Promise<void> {
    const isBusy = wasFull || sessions.size === places;
    wasFull = false;
    timer = isBusy ? lookLater() : undefined;
    readsOn = isBusy && (await bus.inbox.depth()).byTenant.size > 1;
    worker.resize(room());
  }

  /** By the wall clock, so that all replicas look at the same moment. */
  function lookLater(): NodeJS.Timeout {
    return setTimeout(() => look().catch(onError), LOOK_EVERY_MS - (Date.now() % LOOK_EVERY_MS));
  }

  const stopListening = bus.live.onNudge("runners", (nudge) => sessions.get(addressKey(nudge))?.nudge());
  const worker = await bus.inbox.work({ room: places, onDelivery: take, onError });
  return {
    async stop() {
      const stopped = worker.stop(DRAIN_MS);
      share.releaseWaiting();
      await stopped;
      clearTimeout(timer);
      share.releaseWaiting();
      for (const [, session] of sessions) session.halt();
      stopListening();
    },
  };
}
