import type { Bus } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";

const LOOK_AGAIN_MS = 2000;

/** Calls `look` at each commit of a session. Live notifications may be dropped, so it also calls it on a timer. */
export function onCommits(bus: Bus, address: Address, look: () => void): Disposable {
  const stopListening = bus.live.listen(address, { onCommit: look, onDelta() {} });
  const timer = setInterval(look, LOOK_AGAIN_MS);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      stopListening();
    },
  };
}
