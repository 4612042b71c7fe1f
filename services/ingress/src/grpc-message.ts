import { BinaryReader } from "@bufbuild/protobuf/wire";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { ApiDefinition, MessageType } from "@turnpike/service";
import { invalid } from "@turnpike/service";

/** An empty message is two bytes on the wire, and an object in memory. */
const MAX_FIELDS = 2_000_000;

/** The same service, whose requests the library leaves as bytes. It would report any fault in them as its own. */
export function undecoded(definition: ApiDefinition): ApiDefinition {
  const methods = Object.entries(definition.methods).map(([key, method]) => {
    return [key, { ...method, requestType: { ...method.requestType, decode: (bytes: Uint8Array) => bytes } }];
  });
  return { ...definition, methods: Object.fromEntries(methods) };
}

/** Refuses a message that would fill the heap. The generated code refuses one nested over 100 messages deep. */
export function decodeRequest(type: MessageType<unknown>, bytes: Uint8Array): object {
  const reader = new BinaryReader(bytes);
  const read = reader.uint32;
  // A field has a tag, and then a length or a value.
  let readsLeft = 2 * MAX_FIELDS;
  reader.uint32 = () => {
    if (readsLeft-- > 0) return read.call(reader);
    throw new TurnpikeError("too_large", "body_too_large", `A message has at most ${MAX_FIELDS} fields.`);
  };
  try {
    return (type as unknown as { decode(reader: BinaryReader): object }).decode(reader);
  } catch (error) {
    throw error instanceof TurnpikeError ? error : invalid(`The message cannot be read: ${describeError(error)}`);
  }
}
