import { type Bus, tellSession } from "@turnpike/log";

const TIMERS_AT_ONCE = 1000;

/** A timer waits in NATS as a delayed redelivery, so it holds no process and survives any restart. */
export function startTimers(bus: Bus, onError: (error: unknown) => void) {
  return bus.timers.process(
    TIMERS_AT_ONCE,
    async (timer, delivery) => {
      const waitMs = Math.ceil(timer.dueMs - Date.now());
      if (waitMs > 0) return delivery.release(waitMs);
      await tellSession(bus, delivery.address, { $case: "wake", value: timer });
    },
    onError,
  );
}
