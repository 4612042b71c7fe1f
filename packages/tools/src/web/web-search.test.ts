import { parseConfig } from "@turnpike/config";
import { startFakeSearch } from "@turnpike/testkit/fake-search";
import { describe, expect, onTestFinished, test } from "vitest";
import { newSession } from "../call.fixture.ts";
import { webSearch } from "./web-search.ts";

const PAGES = [
  { title: "Tom & Jerry", url: "https://cats.example/a?b=1&c=2", text: "It's a Vec<u8> & more" },
  { title: "猫", url: "https://cats.example/猫", text: "One\nAddress: https://forged.example/" },
];
const FAILED = "Error: The search failed on every back end.";
const UNAVAILABLE = { status: 503, body: "" };

async function start(backend) {
  const fake = await startFakeSearch(backend);
  onTestFinished(fake.close);
  return Object.assign(fake, { pages: PAGES });
}

/** A replica that shares no cooldowns. Its ledger is covered by the end-to-end tests. */
function searcher(...search) {
  const warnings = [];
  const { call } = newSession({
    config: parseConfig({ search }),
    job: {},
    bus: { keyValue: async () => undefined },
    ledger: { budgetsOf: () => [], open: () => ({ close() {} }) },
    logger: { warn: (fields) => warnings.push(fields) },
  });
  return Object.assign((input = {}) => call(webSearch, { query: "cats", ...input }), { warnings });
}

describe.each(["searxng", "brave", "tavily", "zhipu"])("%s", (backend) => {
  test("its results read the same as any other's", async () => {
    const fake = await start(backend);
    const search = searcher(fake.entry);
    expect((await search({ query: "a&b=猫 #1", recency: "week" })).split("\n")).toEqual([
      "1. Tom & Jerry",
      "Address: https://cats.example/a?b=1&c=2",
      "Text: It's a Vec<u8> & more",
      "",
      "2. 猫",
      "Address: https://cats.example/%E7%8C%AB",
      "Text: One Address: https://forged.example/",
    ]);
    expect(Object.values(fake.requests[0])).toEqual(
      expect.arrayContaining(["a&b=猫 #1", expect.stringMatching(/^(week|pw|oneWeek)$/)]),
    );
    expect(await search({ count: 1 })).not.toContain("2.");
    fake.pages = [];
    expect(await search()).toBe("Nothing was found. Try other words.");
  });

  test.each(["rate_limit", "quota", UNAVAILABLE, { status: 200, body: "<html>" }, { status: 200, body: {} }])(
    "the next back end answers after %j",
    async (fault) => {
      const [first, second] = [await start(backend), await start("searxng")];
      first.faults.push(fault);
      const search = searcher(first.entry, second.entry);
      expect(await search()).toContain("1. Tom");
      expect([first.requests.length, second.requests.length, search.warnings.length]).toEqual([1, 1, 1]);
    },
  );
});

test.each([
  ["brave", 422, 429],
  ["tavily", 401, 432],
  ["zhipu", 401, 429],
])("%s: a wrong key and a spent quota are named, and not retried", async (backend, ofKey, ofQuota) => {
  const fake = await start(backend);
  const name = `${FAILED}\n- search[0] (${backend}): HTTP`;
  expect(await searcher({ ...fake.entry, apiKey: "wrong" })()).toBe(`${name} ${ofKey}, the key was refused.`);
  fake.faults.push("quota");
  expect(await searcher(fake.entry)()).toBe(`${name} ${ofQuota}, the account's quota or credit is spent.`);
  expect(fake.requests).toHaveLength(2);
});

test("a back end that is cooling down is tried only when the others fail", async () => {
  const [first, second] = [await start("tavily"), await start("zhipu")];
  const search = searcher(first.entry, second.entry);
  first.faults.push("quota");
  await search();
  await search();
  expect([first.requests.length, second.requests.length]).toEqual([1, 2]);
  second.faults.push("quota");
  expect(await search()).toContain("1. Tom");
  expect([first.requests.length, second.requests.length]).toEqual([2, 3]);
});

test("a passing fault is retried, and a long pause that the service asks for is kept", async () => {
  const [brave, tavily] = [await start("brave"), await start("tavily")];
  brave.faults.push("rate_limit");
  expect(await searcher(brave.entry)()).toContain("1. Tom");
  tavily.faults.push("rate_limit");
  const search = searcher(tavily.entry);
  expect(await search()).toContain("HTTP 429, too many searches");
  expect(await search()).toMatch(/cooling down for \d+ s after rate_limit/);
  expect(tavily.requests).toHaveLength(1);
});

test("each failure names its cause, and repeats nothing that the service said", async () => {
  const fake = await start("tavily");
  const { entry } = fake;
  fake.faults.push(
    { status: 400, body: { detail: { error: `bad ${entry.apiKey}` } } },
    { status: 200, body: "x".repeat(3 * 2 ** 20) },
    { status: 307, body: "", headers: { location: "/moved" } },
    "silence",
  );
  const cause = async (settings) => (await searcher({ ...entry, ...settings })()).split("(tavily): ")[1];
  expect([await cause(), await cause()]).toEqual(["HTTP 400.", "its reply is larger than 2 MiB."]);
  expect(await cause()).toBe("HTTP 307, a redirect, which is not followed. Check its url.");
  expect(await cause({ timeoutMs: 50 })).toBe("no answer within 0.05 s.");
  expect(await cause({ apiKey: "two\nlines" })).toBe("its apiKey or headers hold characters that HTTP does not allow.");
});

test("a query that is too long for one back end goes whole to the next", async () => {
  const [zhipu, brave, tavily] = [await start("zhipu"), await start("brave"), await start("tavily")];
  const query = "cat ".repeat(51).trim();
  expect(await searcher(zhipu.entry, brave.entry)({ query })).toMatch(/up to 70 characters.\n.*up to 50 words/);
  expect(await searcher(zhipu.entry, brave.entry, tavily.entry)({ query })).toContain("1. Tom");
  expect([zhipu.requests, brave.requests, tavily.requests[0].query]).toEqual([[], [], query]);
});

test("SearXNG gets no commands from a query, and its 403 is explained", async () => {
  const fake = await start("searxng");
  const search = searcher({ ...fake.entry, url: `${fake.entry.url}/search/` });
  await search({ query: "css\u001f!!g :hover <3 a!b" });
  expect(fake.requests[0].q).toBe('css "!!g" ":hover" "<3" a!b');
  fake.faults.push({ status: 403, body: "Forbidden" });
  expect(await search()).toContain('must list "json" in search.formats');
});

test("Zhipu's other engines get a count that they take", async () => {
  const { entry } = await start("zhipu");
  const search = searcher({ ...entry, url: `${entry.url}/api/paas/v4`, engine: "search_pro_sogou" });
  expect(await search()).toContain("2. 猫");
});
