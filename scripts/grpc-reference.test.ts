import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { grpcReference, REFERENCE_FILE } from "./grpc-reference.ts";

const reference = grpcReference();

test("docs/grpc.md is current", () => {
  expect(readFileSync(REFERENCE_FILE, "utf8"), "proto/ has changed: run `npm run docs`").toBe(reference);
});

test("it carries the comments, and every link has its heading", () => {
  expect(reference).toContain("| `Send` | [SendRequest](#sendrequest) | [Accepted](#accepted) | Stores a message");
  const headings = [...reference.matchAll(/^### (\w+)$/gm)].map(([, name]) => name.toLowerCase());
  expect(headings).toEqual([...new Set(headings)]);
  const targets = [...reference.matchAll(/\]\(#(\w+)\)/g)].map(([, name]) => name);
  expect(targets.filter((name) => !headings.includes(name))).toEqual([]);
});
