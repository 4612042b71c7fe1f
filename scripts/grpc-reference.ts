// `npm run docs` writes docs/grpc.md from the comments in proto/.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  createFileRegistry,
  type DescEnum,
  type DescField,
  type DescMessage,
  fromBinary,
  ScalarType,
} from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { root } from "./pnpm.ts";
import { commentOf } from "./proto-comments.ts";

export const REFERENCE_FILE = join(root, "docs/grpc.md");

const INTRODUCTION = `# gRPC reference

Generated from \`proto/\` by \`npm run docs\`. The package is \`turnpike.v1\`, and the server has health and reflection.
Each method is also \`POST /api/turnpike.v1.SERVICE/METHOD\` in protobuf's JSON form, where a stream is one message a
line. [client.md](client.md) covers keys, errors and resuming.`;

export function grpcReference(): string {
  const descriptors = readFileSync(join(root, "packages/contracts/gen/descriptor.binpb"));
  const files = [...createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptors)).files];
  const services = files.filter(({ proto }) => proto.package === "turnpike.v1").flatMap((file) => file.services);

  /** The types that the public API uses. The rest of proto/ is internal to the services. */
  const types = new Set<DescMessage | DescEnum>(
    services.flatMap(({ methods }) => methods.flatMap(({ input, output }) => [input, output])),
  );
  for (const type of types) {
    for (const field of type.kind === "message" ? type.fields : []) {
      const used = field.message ?? field.enum;
      if (used) types.add(used);
    }
  }

  const serviceSections = services.toSorted(byName).map((service) => {
    const rows = service.methods.map((method) => {
      const response = `${method.methodKind === "server_streaming" ? "stream of " : ""}${link(method.output)}`;
      return [`\`${method.name}\``, link(method.input), response, commentOf(method)];
    });
    return section(service.name, commentOf(service), ["Method", "Request", "Response", "Description"], rows);
  });
  const typeSections = [...types].toSorted(byName).map(typeSection);
  return `${[INTRODUCTION, "## Services", ...serviceSections, "## Types", ...typeSections].join("\n\n")}\n`;
}

function typeSection(type: DescMessage | DescEnum): string {
  if (type.kind === "enum") {
    const rows = type.values.map((value) => [`\`${value.name}\``, commentOf(value)]);
    return section(type.name, commentOf(type), ["Value", "Description"], rows);
  }
  const rows = type.fields.map((field) => [`\`${field.name}\``, typeOf(field), commentOf(field)]);
  const oneofs = type.oneofs.map((oneof) => `\`${oneof.name}\` is at most one of its fields. ${commentOf(oneof)}`);
  return section(type.name, [commentOf(type), ...oneofs].join(" "), ["Field", "Type", "Description"], rows);
}

function typeOf(field: DescField): string {
  const named = field.message ?? field.enum;
  const type = named ? link(named) : scalarName(field.scalar);
  if (field.fieldKind === "map") return `map from ${scalarName(field.mapKey)} to ${type}`;
  if (field.fieldKind === "list") return `repeated ${type}`;
  if (field.oneof) return `${type}, in \`${field.oneof.name}\``;
  return field.proto.proto3Optional ? `optional ${type}` : type;
}

function section(title: string, about: string, heading: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const table = rows.length > 0 ? [heading, heading.map(() => "---"), ...rows].map(line).join("\n") : "No fields.";
  return [`### ${title}`, about.trim(), table].filter(Boolean).join("\n\n");
}

const link = ({ name }: { name: string }) => `[${name}](#${name.toLowerCase()})`;
const byName = (one: { name: string }, other: { name: string }) => one.name.localeCompare(other.name, "en");
const scalarName = (scalar: ScalarType | undefined) => (scalar ? ScalarType[scalar].toLowerCase() : "");

if (import.meta.main) writeFileSync(REFERENCE_FILE, grpcReference());
