import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { listenOnLoopback } from "@turnpike/testkit/loopback";

export interface CollectedSpan {
  readonly service: unknown;
  readonly name: string;
  readonly traceId: string;
  readonly id: string;
  readonly parentId: string;
  readonly attributes: Record<string, unknown>;
}

/** An OTLP/HTTP collector on loopback. The numbers are those of OpenTelemetry's trace.proto and common.proto. */
export async function startCollector() {
  const spans: CollectedSpan[] = [];
  const bodies: Buffer[] = [];
  const server = createServer(async (request, response) => {
    if (request.url !== "/v1/traces" || request.headers["content-type"] !== "application/x-protobuf") {
      return void response.writeHead(400).end();
    }
    const body = await buffer(request);
    bodies.push(body);
    for (const batch of fields(body, 1)) {
      const service = attributesOf(fields(batch, 1)[0], 1)["service.name"];
      for (const span of fields(batch, 2).flatMap((scope) => fields(scope, 2))) {
        const [traceId = "", id = "", parentId = ""] = [1, 2, 4].map((field) =>
          fields(span, field)[0]?.toString("hex"),
        );
        spans.push({
          service,
          name: String(fields(span, 5)[0]),
          traceId,
          id,
          parentId,
          attributes: attributesOf(span, 9),
        });
      }
    }
    response.end();
  });
  return {
    url: await listenOnLoopback(server),
    spans,
    bodies,
    close: () => server.close(),
  };
}

/** Strings, and whole numbers as their digits. */
function attributesOf(message: Buffer | undefined, field: number): Record<string, unknown> {
  const entries = fields(message, field).map((pair) => {
    const [value] = fields(pair, 2);
    return [String(fields(pair, 1)[0]), (fields(value, 1)[0] ?? fields(value, 3)[0])?.toString()];
  });
  return Object.fromEntries(entries);
}

function fields(message: Buffer | undefined, wanted: number): Buffer[] {
  const found: Buffer[] = [];
  for (const reader = new BinaryReader(message ?? Buffer.of()); reader.pos < reader.len; ) {
    const [field, type] = reader.tag();
    if (field !== wanted) reader.skip(type);
    else found.push(type === WireType.Varint ? Buffer.from(String(reader.int64())) : Buffer.from(reader.bytes()));
  }
  return found;
}
