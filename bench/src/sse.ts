import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";

type Request = {
  path: string;
  headers?: Record<string, string>;
  body: string | Buffer;
  onData(data: string): void;
  /** Called after the events of each network read. */
  onRead?(): void;
};

/** Posts JSON and reads the server-sent events of the response, by undici's cheapest interface. */
export function postForEvents(dispatcher: Dispatcher, { path, headers, body, onData, onRead }: Request): Promise<void> {
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  let status = 0;
  let refusal = "";
  return new Promise((resolve, reject) => {
    dispatcher.dispatch(
      { method: "POST", path, headers: { "content-type": "application/json", ...headers }, body },
      {
        onRequestStart() {},
        onResponseStart(_, statusCode) {
          status = statusCode;
        },
        onResponseData(_, bytes) {
          // The script is ASCII, so no character is split between reads.
          if (status === 200) parser.feed(bytes.toString());
          else refusal += bytes;
          onRead?.();
        },
        onResponseEnd: () => (status === 200 ? resolve() : reject(new Error(`HTTP ${status}: ${refusal}`))),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}
