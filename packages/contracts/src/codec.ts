import { BinaryWriter } from "@bufbuild/protobuf/wire";

/** The binary part of a generated type. */
export interface Codec<Value> {
  encode(value: Value, writer?: BinaryWriter): BinaryWriter;
  decode(bytes: Uint8Array): Value;
}

/** A writer that has grown past this is let go. */
const KEPT_BYTES = 256 * 1024;

let spare: BinaryWriter | undefined;

/** A new writer allocates several times as it grows, which costs more than the encoding. This reuses one. */
export function encode<Value>(codec: Codec<Value>, value: Value): Uint8Array {
  const writer = spare ?? new BinaryWriter();
  // One that throws is left half written.
  spare = undefined;
  const bytes = codec.encode(value, writer).finish();
  if (bytes.length <= KEPT_BYTES) spare = writer;
  return bytes;
}
