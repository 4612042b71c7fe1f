import { once } from "node:events";
import { createServer, get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { EventStream, SILENCE_MS } from "./event-stream.ts";

test("keep-alives fill each silence, the one before the first text too, and nothing else", async () => {
  const server = createServer();
  onTestFinished(() => vi.useRealTimers() && server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const answered = once(get(`http://127.0.0.1:${server.address().port}`), "response");
  const [, response] = await once(server, "request");

  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const stream = new EventStream(response, "ping ");
  vi.advanceTimersByTime(SILENCE_MS - 1);
  expect(response.headersSent).toBe(false);
  vi.advanceTimersByTime(1);
  for (const word of ["one ", "two "]) {
    stream.send(word);
    vi.advanceTimersByTime(SILENCE_MS);
  }
  vi.advanceTimersByTime(2 * SILENCE_MS);
  stream.end("end");

  expect(vi.getTimerCount()).toBe(0);
  expect(await text((await answered)[0])).toBe("ping one two ping ping end");
});
