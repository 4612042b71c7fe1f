import type { DecisionRequest } from "@turnpike/contracts/decision";
import { phraseFinder } from "./phrases.ts";
import { type Reading, read, terms } from "./reading.ts";
import { dependence } from "./simplicity.ts";
import { sum } from "./statistics.ts";
import { excerpt, excerptOfParts } from "./text.ts";

interface Category {
  readonly id: string;
  readonly condition: string;
}

/** Finds kinds of work that plans commonly name, so that "draft a post" matches a condition that says "writing". */
const findKinds = phraseFinder([
  {
    writing: `write, writing, draft, compose, essay, article, blog, post, email, letter, story, poem, prose, copy,
      写作, 撰写, 起草, 写一, 文章, 文案, 邮件, 故事, 诗`,
    review:
      "review, critique, proofread, feedback, check, audit, assess, look over, 审查, 评审, 审阅, 审核, 检查, 校对, 点评",
    coding: `code, coding, program, programming, software, function, script, bug, debug, refactor, implement, compile,
      python, javascript, typescript, java, rust, sql, regex, api, unit test, write a function, write a script,
      代码, 编程, 程序, 函数, 脚本, 调试, 重构, 接口`,
    translation: "translate, translation, 翻译, 译成",
    summary: "summary, summaries, summarize, summarise, tldr, recap, 总结, 摘要, 概括",
    mathematics:
      "math, mathematics, calculate, equation, integral, prove, theorem, probability, 数学, 计算, 方程, 证明",
    research: "research, investigate, look up, search, sources, literature, 研究, 调研, 搜索, 文献",
    billing: "billing, invoice, refund, payment, charge, subscription, 账单, 发票, 退款, 付款, 扣费",
  },
]);

/** A text's terms and kinds of work, each with its weight. */
type Profile = ReadonlyMap<string, number>;

/** Caches each category's profile. The categories of a plan version never change, so each is analysed once. */
const profiles = new WeakMap<Category, Profile>();

/** Returns the category whose id and condition best match the message, or undefined if none stands out. */
export function guessCategory(request: DecisionRequest, categories: readonly Category[]): string | undefined {
  const message = read(excerptOfParts(request.latestUser));
  const last = categories.find(({ id }) => id === request.lastStage?.decision?.category)?.id;
  const leans = dependence(message);
  if (leans === "total") return last;

  const said = profile(message);
  const described = categories.map(profileOf);
  const scores = described.map((own) => {
    const shared = [...own.keys()].filter((term) => said.has(term));
    // The more categories share a term, the less the term counts.
    return sum(shared.map((term) => (said.get(term) ?? 0) / described.filter((other) => other.has(term)).length ** 2));
  });
  const best = Math.max(...scores);
  const leaders = categories.filter((_, index) => scores[index] === best);
  if (best > 0 && leaders.length === 1) return leaders[0]?.id;
  return leans === "partial" ? last : undefined;
}

function profileOf(category: Category): Profile {
  const known = profiles.get(category) ?? profile(read(excerpt(`${category.id}\n${category.condition}`)));
  profiles.set(category, known);
  return known;
}

function profile(text: Reading): Profile {
  const weights = new Map([...terms(text)].map((term) => [term, 0.4]));
  for (const [index, { kind }] of findKinds(text.words).entries()) {
    // The first kind found weighs more, because it is usually the verb: "review this draft" is a review.
    weights.set(`kind:${kind}`, (weights.get(`kind:${kind}`) ?? 0) + (index === 0 ? 1.5 : 1));
  }
  return weights;
}
