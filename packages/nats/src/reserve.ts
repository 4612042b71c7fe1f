import { ensureStream, isFull, type Nats } from "./streams.ts";

/** Padding that counts against NATS's limit. An erasure has to write before it may delete, and takes the room here. */
export const RESERVE_STREAM = "RESERVE";

const SUBJECT = "tp.reserve";
/** NATS refuses writes only once it is past its limit, so all of them together outweigh a few of the largest. */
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
 * Makes a small write even when the store is full. The reserve gives up no more than that takes, and is filled again
 * at once, so that new messages do not get its room.
 */
export async function withReservedSpace<Result>(nats: Nats, write: () => Promise<Result>): Promise<Result> {
  for (let spent = 0; ; spent++) {
    try {
      const result = await write();
      // The write stands whatever becomes of this, and the next filling makes up for it.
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
