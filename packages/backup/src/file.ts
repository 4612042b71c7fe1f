import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { BackupRecord } from "@turnpike/contracts/backup";
import { encode } from "@turnpike/contracts/codec";

export type BackupEntry = NonNullable<BackupRecord["kind"]>;

/** The newest layout of a backup file that this release reads and writes. */
export const BACKUP_FORMAT = 1;

const LENGTH_BYTES = 4;
/** This is several times the size of the largest request, so a longer record means that the file is damaged. */
const MAX_RECORD_BYTES = 512 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;

/** Encodes entries as the bytes of a backup file. If reading the entries fails, the iteration throws that error. */
export function packEntries(entries: AsyncIterable<BackupEntry>): AsyncIterable<Uint8Array> {
  // Each write to zlib goes through the thread pool, so small records share one.
  async function* framed() {
    let pending: Uint8Array[] = [];
    let bytes = 0;
    for await (const kind of entries) {
      const record = encode(BackupRecord, { kind });
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32BE(record.length);
      pending.push(length, record);
      bytes += record.length;
      if (bytes < CHUNK_BYTES) continue;
      yield Buffer.concat(pending);
      [pending, bytes] = [[], 0];
    }
    yield Buffer.concat(pending);
  }
  const source = Readable.from(framed(), { objectMode: false });
  return pipeline(source, createGzip({ level: 1, chunkSize: CHUNK_BYTES }), () => {});
}

/**
 * Reads the entries of a backup file. Gzip verifies its checksum only at the end of the file, so do not trust any entry
 * until the iteration has ended.
 */
export async function* readEntries(file: string): AsyncGenerator<BackupEntry> {
  let pending: Buffer[] = [];
  let [bytes, needed] = [0, LENGTH_BYTES];
  for await (const chunk of pipeline(createReadStream(file), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
    pending.push(chunk);
    bytes += chunk.length;
    if (bytes < needed) continue;
    let rest = Buffer.concat(pending);
    for (;;) {
      needed = LENGTH_BYTES + (rest.length < LENGTH_BYTES ? 0 : rest.readUInt32BE());
      if (needed > MAX_RECORD_BYTES) throw new Error("a record is impossibly long");
      if (rest.length < needed) break;
      const { kind } = BackupRecord.decode(rest.subarray(LENGTH_BYTES, needed));
      if (!kind) throw new Error("a record is of no known kind");
      yield kind;
      rest = rest.subarray(needed);
    }
    [pending, bytes] = [[rest], rest.length];
  }
  if (bytes > 0) throw new Error("it ends within a record");
}
