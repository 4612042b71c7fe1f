import { subscribe } from "node:diagnostics_channel";
import type { Http2Session, ServerHttp2Stream } from "node:http2";

const watched = new WeakSet<Http2Session>();
let current: ServerHttp2Stream | undefined;

// Node publishes each new stream here, and then emits it as the "stream" event of its session.
subscribe("http2.server.stream.created", (message) => {
  const { session } = (message as { stream: ServerHttp2Stream }).stream;
  if (!session || watched.has(session)) return;
  watched.add(session);
  // These two run before and after the listener by which the session hands the stream to its server.
  session.prependListener("stream", (stream: ServerHttp2Stream) => {
    current = stream;
  });
  session.on("stream", () => {
    current = undefined;
  });
});

/**
 * The HTTP/2 stream that a server is being handed at this moment. grpc-js creates a call's interceptors then, and has no
 * way of its own to show them a message before it has buffered all of it.
 *
 * This relies on an experimental diagnostics channel and on the order of listeners, so callers must work without it.
 */
export function currentHttp2Stream(): ServerHttp2Stream | undefined {
  return current;
}
