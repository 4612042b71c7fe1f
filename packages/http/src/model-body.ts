import type { ServiceContext } from "@turnpike/service-kit";
import { LRUCache } from "lru-cache";
import { parseJson } from "./exchange.ts";
import { checkShape, type JsonSpan } from "./json-shape.ts";

export interface ModelBody {
  readonly json: unknown;
  /** For a large body, the bytes of each object in its lists. These objects are shared by requests, and frozen. */
  readonly sources?: ReadonlyMap<unknown, Buffer>;
}

interface Element {
  readonly tenant: string;
  readonly bytes: Buffer;
  readonly value: object;
}

/** Outside these, parsing the whole is quicker. */
const FEWEST_BYTES = 16 * 1024;
const MOST_ELEMENTS = 20_000;

/** What is made from an element lives as long as it does, and takes up to three times as much again. */
const KEPT_BYTES = 16 * 1024 * 1024;
const BYTES_PER_CONTAINER = 128;
/** As long as providers keep a prompt in their caches. */
const KEPT_MS = 300_000;
const SAMPLES = 32;

/**
 * Parses the bodies of model requests. A client sends its whole history and its tools with each, so the messages and
 * tools of a tenant's recent requests are kept, and one that comes again byte for byte is not decoded or parsed.
 */
export class ModelBodies {
  readonly #context: Pick<ServiceContext, "bus">;
  #recent: LRUCache<number, Element> | undefined;

  constructor(context: Pick<ServiceContext, "bus">) {
    this.#context = context;
  }

  parse(tenant: string, bytes: Buffer): ModelBody {
    if (bytes.length < FEWEST_BYTES) return { json: parseJson(bytes) };
    const spans = checkShape(bytes, MOST_ELEMENTS);
    if (spans.length === 0 || spans.length === MOST_ELEMENTS) return { json: parseJson(bytes) };
    try {
      const elements = spans.map((span) => this.#elementAt(tenant, bytes, span));
      const json = parseJson(outlineOf(bytes, spans)) as object;
      for (const list of Object.values(json).filter(Array.isArray)) {
        for (const [index, standIn] of list.entries()) list[index] = elements[standIn?.place]?.value ?? standIn;
      }
      return { json, sources: new Map(elements.map(({ value, bytes }) => [value, bytes])) };
    } catch {
      // This throws too, and names the fault's place in the whole.
      return { json: parseJson(bytes) };
    }
  }

  #elementAt(tenant: string, body: Buffer, { start, end, containers }: JsonSpan): Element {
    this.#recent ??= this.#open();
    const key = keyOf(tenant, body, start, end);
    const known = this.#recent.get(key);
    if (known?.tenant === tenant && known.bytes.compare(body, start, end) === 0) return known;
    // A view, or a slice of Node's pool, would keep more alive than itself.
    const bytes = Buffer.allocUnsafeSlow(end - start);
    body.copy(bytes, 0, start, end);
    const element = { tenant, bytes, value: Object.freeze(JSON.parse(bytes.toString())) };
    this.#recent.set(key, element, { size: bytes.length + (containers + 1) * BYTES_PER_CONTAINER });
    return element;
  }

  #open(): LRUCache<number, Element> {
    const recent = new LRUCache<number, Element>({ maxSize: KEPT_BYTES, ttl: KEPT_MS, updateAgeOnGet: true });
    setInterval(() => recent.purgeStale(), KEPT_MS / 5).unref();
    // A session has been erased, and nothing says which elements were its own.
    this.#context.bus.live.onNotification("gateways", () => recent.clear());
    return recent;
  }
}

/** A hash of the length and of a sample. Two elements with one key only push each other out. */
function keyOf(tenant: string, body: Buffer, start: number, end: number): number {
  const step = Math.ceil((end - start) / SAMPLES);
  let key = end - start;
  for (let at = 0; at < tenant.length; at++) key = Math.imul(key, 31) ^ tenant.charCodeAt(at);
  for (let at = start; at < end; at += step) key = Math.imul(key, 31) ^ (body[at] ?? 0);
  return key;
}

/** The body with a stand-in for each span. It is JSON if the body is, and only then, given that the spans are. */
function outlineOf(bytes: Buffer, spans: readonly JsonSpan[]): Buffer {
  let outline = "";
  let from = 0;
  for (const [place, { start, end }] of spans.entries()) {
    outline += `${bytes.toString("latin1", from, start)}{"place":${place}}`;
    from = end;
  }
  return Buffer.from(outline + bytes.toString("latin1", from), "latin1");
}
