import { BinaryWriter } from "@bufbuild/protobuf/wire";

/** The binary encode and decode methods of a generated protobuf type. */
export interface Codec<Value> {
  encode(value: Value, writer?: BinaryWriter): BinaryWriter;
  decode(bytes: Uint8Array): Value;
}

/** A writer that has grown past this size is not kept for reuse. */
const KEPT_BYTES = 256 * 1024;

let spare: BinaryWriter | undefined;

/**
 * Encodes a value with a reused writer. A new one allocates several times as it grows, which costs more than encoding.
 */
export function encode<Value>(codec: Codec<Value>, value: Value): Uint8Array {
  const writer = spare ?? new BinaryWriter();
  // If encoding throws, the writer is left half written and must not be reused.
  spare = undefined;
  const bytes = codec.encode(value, writer).finish();
  if (bytes.length <= KEPT_BYTES) spare = writer;
  return bytes;
}
