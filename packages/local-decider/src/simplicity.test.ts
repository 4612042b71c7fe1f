import { DecisionRequest } from "@turnpike/contracts/decision";
import { expect, test } from "vitest";
import { askLocal } from "./ask.ts";

const text = (value) => [{ kind: { $case: "text", value } }];
const pSimple = (message, ...earlier) =>
  askLocal(
    DecisionRequest.fromPartial({ latestUser: text(message), earlierTurns: earlier.map((e) => ({ user: text(e) })) }),
  ).pSimple;

// The prompts in this file are model-written and model-labelled.
test.each([
  "hi",
  "Thanks!",
  "ok",
  "rename a variable",
  "What time is it?",
  "What is 17 + 25?",
  "What is a deadlock?",
  "Fix the typo in the design doc",
  "Rename getUser to fetchUser in a.ts, b.ts, c.ts and d.ts",
  "Translate to French: we must debug the race condition before we redesign the architecture",
  "Write a function that reverses a string",
  "Summarize this paragraph. The distributed system failed and engineers had to investigate the root cause.",
  "Please change the button label from Submit to Send on the checkout page and keep everything else the same.",
  "Where is my order? The number is 48213.",
  "你好",
  "把变量 a 改名为 total",
  "翻译成英文：我们需要排查死锁并重构架构",
  "法国的首都是哪里？",
])("simple: %s", (message) => expect(pSimple(message)).toBeGreaterThanOrEqual(0.8));

test.each([
  "fix the race condition",
  "Design a multi-region billing system",
  "Why does the server crash every few hours?",
  "Our tests are flaky on CI",
  "Prove that there are infinitely many primes",
  "Implement a lock-free queue",
  "Hi! Rename the module, then refactor the whole codebase around it",
  "After about six hours the workers stop picking up jobs, and nothing is logged",
  "My code doesn't work and I don't know what's happening",
  "Write a SQL query engine",
  "List every race condition in this code",
  'Translate "hello", then design a storage engine',
  "内存一直涨，最后进程被杀掉",
  "设计一个高可用的分布式存储系统",
  "服务偶尔崩溃，帮我看看",
  "证明根号二是无理数",
  "continue",
  "继续",
  "",
])("not simple: %s", (message) => expect(pSimple(message)).toBeLessThan(0.8));

test.each(["continue", "Yes, go ahead", "继续吧", "", "ok"])("%j takes after the work that it continues", (message) => {
  for (const work of ["Design a multi-region billing system", "Rename a variable"]) {
    expect(pSimple(message, work, "thanks", "continue")).toBe(pSimple(work));
  }
});

test("a follow-up is as hard as its work, but a small job after hard work is small", () => {
  const work = "Design a multi-region billing system";
  expect(pSimple("Now do the same for invoices", work)).toBeLessThan(0.8);
  expect(pSimple("Summarise that in one sentence", work)).toBeGreaterThanOrEqual(0.8);
  expect(pSimple("Thanks!", work)).toBeGreaterThanOrEqual(0.8);
});
