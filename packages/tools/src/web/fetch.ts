import { lookup } from "node:dns/promises";
import { MIMEType } from "node:util";
import { describeCause } from "@turnpike/contracts/error";
import { Agent, fetch, type Response } from "undici";
import { type Output, textOutput } from "../tool.ts";
import { guardedConnector, type Resolver } from "./guard.ts";
import { pageText } from "./html.ts";

const MAX_BODY_BYTES = 5 * 2 ** 20;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|javascript|x-ndjson)$/;
const HEADERS = { "user-agent": "Turnpike", accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

interface FetchOptions {
  readonly privateHosts: readonly string[];
  readonly signal: AbortSignal;
  readonly resolve?: Resolver;
}

export async function fetchText(url: string, { privateHosts, signal, resolve }: FetchOptions): Promise<Output> {
  const connect = guardedConnector(privateHosts, resolve ?? ((host) => lookup(host, { all: true })));
  const dispatcher = new Agent({ connect });
  try {
    const response = await fetch(url, { dispatcher, signal, headers: HEADERS });
    const type = new MIMEType(response.headers.get("content-type") || "text/plain");
    if (!TEXT_TYPE.test(type.essence)) throw new Error(`it is ${type.essence}, and not text`);
    const body = bodyOf(response, type.params.get("charset") ?? "utf-8");
    const text = /html/.test(type.subtype)
      ? await pageText(body, response.url)
      : (await Array.fromAsync(body)).join("");
    const notes = [!response.ok && `[HTTP ${response.status}]`, response.redirected && `[From ${response.url}]`];
    return textOutput([...notes, text].filter(Boolean).join("\n"), !response.ok);
  } catch (error) {
    throw new Error(`Cannot fetch ${url}: ${describeCause(error)}.`, { cause: error });
  } finally {
    await dispatcher.destroy();
  }
}

/** Yields a response's body as text, up to a limit that counts bytes after decompression. */
async function* bodyOf({ body }: Response, charset: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(charset);
  let bytesLeft = MAX_BODY_BYTES;
  for await (const chunk of body ?? []) {
    yield decoder.decode(chunk.subarray(0, bytesLeft), { stream: true });
    bytesLeft -= chunk.length;
    if (bytesLeft < 0) return yield `\n[Only the first ${MAX_BODY_BYTES} bytes were read.]`;
  }
  yield decoder.decode();
}
