import { readFileSync } from "node:fs";
import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { type DescriptorProto, FieldDescriptorProto_Type, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

const { MESSAGE, STRING, BYTES } = FieldDescriptorProto_Type;

/** Message types by their full name with a leading dot, which is how fields and methods refer to them. */
const messageTypes = new Map<string, DescriptorProto>();
/** The name of each route's request type. */
const requestTypes = new Map<string, string>();

const descriptors = readFileSync(new URL(import.meta.resolve("@turnpike/contracts/descriptor.binpb")));
for (const file of fromBinary(FileDescriptorSetSchema, descriptors).file) {
  addTypes(`.${file.package}`, file.messageType);
  for (const service of file.service) {
    for (const { name, inputType } of service.method)
      requestTypes.set(`${file.package}.${service.name}/${name}`, inputType);
  }
}

function addTypes(scope: string, types: readonly DescriptorProto[]): void {
  for (const type of types) {
    messageTypes.set(`${scope}.${type.name}`, type);
    addTypes(`${scope}.${type.name}`, type.nestedType);
  }
}

/**
 * Whether a request has more than `limit` fields, those of nested messages included. It builds none of their values.
 * It throws if the bytes are not a well-formed message, because a decoder might then find fields that were not counted.
 */
export function hasMoreFieldsThan(limit: number, route: string, bytes: Uint8Array): boolean {
  const reader = new BinaryReader(bytes);
  /** The messages that the reader is inside, the innermost last. */
  const open = [{ type: messageTypes.get(requestTypes.get(route) ?? ""), end: bytes.length }];
  let fields = 0;
  for (let message = open.at(-1); message && fields <= limit; message = open.at(-1)) {
    if (reader.pos > message.end) throw new Error("a field runs past the end of its message");
    if (reader.pos === message.end) {
      open.pop();
      continue;
    }
    const [number, wireType] = reader.tag();
    const field = message.type?.field.find((one) => one.number === number);
    fields++;
    if (!field || wireType !== WireType.LengthDelimited || field.type === STRING || field.type === BYTES) {
      reader.skip(wireType, number);
    } else if (field.type === MESSAGE) {
      const length = reader.uint32();
      open.push({ type: messageTypes.get(field.typeName), end: reader.pos + length });
    } else {
      // A packed list has at most one number for each byte, so its length is an upper bound.
      fields += reader.bytes().length;
    }
  }
  return fields > limit;
}
