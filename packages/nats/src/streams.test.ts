import { JetStreamApiError } from "@nats-io/jetstream";
import { expect, test } from "vitest";
import { isFull } from "./streams.ts";

test.for([
  ["write jetstream/$G/streams/OBJ_BLOBS/msgs/6.blk: no space left on device", true],
  ["stream purge not permitted", false],
])("a general error that says %j means a full store: %s", ([description, full]) => {
  expect(isFull(new JetStreamApiError({ code: 500, err_code: 10051, description }))).toBe(full);
});
