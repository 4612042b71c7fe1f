import { ensureStream, isFull, type Nats } from "./streams.ts";

/**
 * A stream of padding that counts against NATS's storage limit. An erasure has to write before it may delete, so when
 * NATS is full it frees some of this padding first.
 */
export const RESERVE_STREAM = "RESERVE";

const SUBJECT = "tp.reserve";
/** NATS refuses writes only once it is past its limit, so the reserve is bigger than a few of the largest messages. */
const [PIECES, PIECE_BYTES] = [64, 32 * 1024];

/** Tops the reserve up, as far as there is room. */
export async function fillReserve(nats: Nats): Promise<void> {
  const missing = PIECES - (await piecesLeft(nats));
  try {
    for (let laid = 0; laid < missing; laid++) await nats.batching.store(SUBJECT, new Uint8Array(PIECE_BYTES), {});
  } catch (error) {
    if (!isFull(error)) throw error;
  }
}

/**
 * Makes a small write even when NATS is full. It frees only as much of the reserve as the write needs, and refills it
 * at once, so that new messages do not take the freed space.
 */
export async function withReservedSpace<Result>(nats: Nats, write: () => Promise<Result>): Promise<Result> {
  for (let spent = 0; ; spent++) {
    try {
      const result = await write();
      // The write has succeeded even if the refill fails. The next refill then adds what is missing.
      if (spent > 0) await Promise.allSettled([fillReserve(nats)]);
      return result;
    } catch (error) {
      if (!isFull(error) || !(await spendPiece(nats))) throw error;
    }
  }
}

async function spendPiece(nats: Nats): Promise<boolean> {
  const left = await piecesLeft(nats);
  if (left > 0) await nats.manager.streams.purge(RESERVE_STREAM, { keep: left - 1 });
  return left > 0;
}

async function piecesLeft(nats: Nats): Promise<number> {
  await ensureStream(nats, { name: RESERVE_STREAM, subjects: [SUBJECT], max_msgs: PIECES });
  return (await nats.manager.streams.info(RESERVE_STREAM)).state.messages;
}
