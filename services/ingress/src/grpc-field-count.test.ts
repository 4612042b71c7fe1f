import { SaveDraftRequest } from "@turnpike/contracts/plan_service";
import { SendRequest } from "@turnpike/contracts/session_service";
import { expect, test } from "vitest";
import { hasMoreFieldsThan } from "./grpc-field-count.ts";

const SEND = "turnpike.v1.SessionService/Send";
const bytesOf = (type, fields) => type.encode(type.create(fields)).finish();

function countFields(route, bytes) {
  let limit = 0;
  while (hasMoreFieldsThan(limit, route, bytes)) limit++;
  return limit;
}

test("the fields of nested messages and of maps are counted", () => {
  expect(countFields(SEND, bytesOf(SendRequest, { text: "hi", media: [{}, { mimeType: "a" }] }))).toBe(4);
  // The struct, then its entry with a key and a value, then that value's list, and two items with a number each.
  const draft = bytesOf(SaveDraftRequest, { settings: { a: [1, 2] } });
  expect(countFields("turnpike.v1.PlanService/SaveDraft", draft)).toBe(9);
});

test("a file that happens to look like a message is one field", () => {
  const value = Buffer.from(bytesOf(SendRequest, { media: [{}, {}, {}] }));
  expect(countFields(SEND, bytesOf(SendRequest, { media: [{ source: { $case: "data", value } }] }))).toBe(2);
});

test("a message that is cut short, or has a zero tag at which a decoder would stop, is refused", () => {
  const whole = bytesOf(SendRequest, { media: [{ mimeType: "image/png" }] });
  expect(() => hasMoreFieldsThan(100, SEND, whole.subarray(0, -1))).toThrow();
  expect(() => hasMoreFieldsThan(100, SEND, Buffer.concat([whole, Buffer.of(0)]))).toThrow("illegal tag");
});
