import { promisify } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { guardedLookup, isPublic } from "./guard.ts";

// Nothing in this file opens a socket.

test.each([
  ...["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.31.0.1", "192.168.0.1", "100.100.100.200", "198.18.0.1", "192.0.0.192"],
  ...["169.254.169.254", "168.63.129.16", "224.0.0.1", "240.0.0.1", "255.255.255.255"],
  ...["::", "::1", "fe80::1", "fec0::1", "fd00:ec2::254", "ff02::1", "::7f00:1", "2001::1", "64:ff9b:1::a00:1"],
])("%s is not public", (address) => expect(isPublic(address)).toBe(false));

test.each(["93.184.215.14", "172.32.0.1", "2606:2800:21f::1", "::ffff:93.184.215.14"])("%s is public", (address) =>
  expect(isPublic(address)).toBe(true),
);

test("a private address stays private in every IPv6 form", async () => {
  const network = fc.constantFrom("0a00", "7f00", "a9fe", "c0a8");
  const host = fc.nat(0xffff).map((value) => value.toString(16));
  const stays = (high, low) =>
    [`::ffff:${high}:${low}`, `64:ff9b::${high}:${low}`, `2002:${high}:${low}::1`].every((form) => !isPublic(form));
  await fc.assert(fc.property(network, host, stays), { seed: 1 });
});

test("a name is checked at each lookup, and refused if any of its addresses is private", async () => {
  const open = { address: "93.184.215.14", family: 4 };
  const answers = [[open], [open, { address: "169.254.169.254", family: 4 }]];
  const lookup = promisify(guardedLookup(async () => answers.shift()));
  expect(await lookup("site.test", { all: true })).toEqual([open]);
  await expect(lookup("site.test", { all: true })).rejects.toThrow("site.test is a private or reserved address");
});
