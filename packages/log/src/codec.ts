/** The part of a generated protobuf type that the bus needs. */
export interface Codec<Value> {
  encode(value: Value): { finish(): Uint8Array };
  decode(bytes: Uint8Array): Value;
}
