import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listenOnLoopback, shutDown } from "@turnpike/testkit/loopback";
import { expect, onTestFinished, test } from "vitest";
import { followEvents } from "./follow-events.ts";

test("a follow goes on after a renewal or a change of access, and ends with a token that is not renewed", async () => {
  const endings = ["token_expired", "access_changed", "token_expired"];
  const asked = [];
  const server = createServer(async (request, response) => {
    const number = asked.push([request.headers.authorization, (await json(request)).cursor]);
    const error = { type: "unauthenticated", code: endings[number - 1], message: "Ended." };
    response.end(`${JSON.stringify({ cursor: `c${number}` })}\n${JSON.stringify({ error })}\n`);
  });
  const url = await listenOnLoopback(server);
  onTestFinished(() => shutDown(server));

  const key = async () => (asked.length === 0 ? "first" : "renewed");
  await expect(Array.fromAsync(followEvents({ url, key }, "now"))).rejects.toMatchObject({ code: "token_expired" });
  expect(asked).toEqual([
    ["Bearer first", "now"],
    ["Bearer renewed", "c1"],
    ["Bearer renewed", "c2"],
  ]);
});
