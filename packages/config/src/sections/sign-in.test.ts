import { expect, test } from "vitest";
import { parseConfig } from "../load.ts";

const signIn = {
  url: "https://Turnpike.example.com/",
  issuer: "https://login.example.com",
  clientId: "turnpike",
  clientSecret: "a-secret-that-is-long-enough",
  groups: [{ group: "developers" }],
};
const account = { issuer: "https://login.example.com", subject: "ci", audience: "turnpike" };

test("the address is spelt as a browser's origin, and only ingress needs the client secret", () => {
  const written = { signIn: { ...signIn, clientSecret: "${SECRET}" } };
  expect(parseConfig(written, {}, "The config", "turn-runner").signIn.url).toBe("https://turnpike.example.com");
  expect(() => parseConfig(written, {}, "The config", "ingress")).toThrow("SECRET is not set");
});

test.each([
  [{ signIn: { ...signIn, url: "http://turnpike.example.com" } }, "signIn.url: expected https"],
  [{ signIn: { ...signIn, url: "turnpike.example.com" } }, "signIn.url: expected an http or https address"],
  [{ signIn: { ...signIn, url: "https://example.com/turnpike" } }, "signIn.url: expected no path"],
  [{ signIn: { ...signIn, issuer: "http://127.0.0.1.example.com" } }, "signIn.issuer: expected https"],
  [{ signIn: { ...signIn, groups: [{ group: "a" }, { group: "a" }] } }, "signIn.groups[1]: would never apply"],
  [{ signIn: { ...signIn, parameters: { state: "fixed" } } }, "signIn.parameters.state: is set by Turnpike"],
  [{ signIn: { ...signIn, groups: [{ group: "a", role: "admin", sessions: "own" }] } }, "sessions: has no effect"],
  [{ serviceAccounts: { one: account, two: account } }, 'the same issuer and subject as "one"'],
  [{ serviceAccounts: { one: { ...account, issuer: "kubernetes/serviceaccount" } } }, 'Give "jwksUrl"'],
])("a mistake is named: case %#", (written, message) => {
  expect(() => parseConfig(written)).toThrow(message);
});
