// The options that set a key's or a person's limits.
import type { CallerLimits } from "@turnpike/contracts/key";
import { type Command, InvalidArgumentError, Option } from "commander";
import { fraction, positiveInteger } from "./options.ts";
import { note } from "./output.ts";

const CLEARABLE = ["budget", "rate", "agents", "plans"];

export interface LimitOptions {
  readonly budgetUsd?: number;
  readonly budgetTokens?: number;
  readonly budgetPer?: string;
  readonly warnAt?: number;
  readonly requestsPerMinute?: number;
  readonly agents?: string[];
  readonly plans?: string[];
  readonly sessions?: string;
  readonly clear?: string[];
}

export function withLimitOptions(command: Command): Command {
  return command
    .option("--budget-usd <dollars>", "the most that its model calls may cost in a period", dollars)
    .option("--budget-tokens <count>", "the most tokens that they may use in a period", tokenCount)
    .addOption(new Option("--budget-per <period>", "the period, in UTC; a month unless set").choices(["day", "month"]))
    .option("--warn-at <share>", "warn from this share of the budget on; 0.8 unless set", fraction)
    .option("--requests-per-minute <count>", "its rate limit", positiveInteger)
    .option("--agents <names>", 'the only agents that it may use, with commas; "" for none', names)
    .option("--plans <names>", 'the only plans and models that it may use, with commas; "" for none', names)
    .addOption(
      new Option("--sessions <whose>", "whose sessions a user reaches; its own unless set").choices(["own", "tenant"]),
    );
}

/** For a command that changes limits which already exist. */
export function withClearOption(command: Command, effect = "lift these"): Command {
  return command.option("--clear <limits>", `${effect}, with commas: ${CLEARABLE.join(", ")}`, clearable);
}

export function hasLimitOptions(options: LimitOptions): boolean {
  const { budgetUsd, budgetTokens, budgetPer, warnAt, requestsPerMinute, agents, plans, sessions, clear } = options;
  const all = [budgetUsd, budgetTokens, budgetPer, warnAt, requestsPerMinute, agents, plans, sessions, clear];
  return all.some((value) => value !== undefined);
}

/** The current limits without those that `--clear` names, and with what the other options set. The server completes a budget, and checks it. */
export function limitsFrom(options: LimitOptions, current?: CallerLimits): CallerLimits {
  const kept = <Limit>(name: string, limit: Limit) => (options.clear?.includes(name) ? undefined : limit);
  const before = kept("budget", current?.budget);
  const { budgetUsd: usd = before?.usd, budgetTokens: tokens = before?.tokens } = options;
  const { budgetPer: per = before?.per, warnAt = before?.warnAt } = options;
  const hasBudget = [usd, tokens, per, warnAt].some((value) => value !== undefined);
  return {
    budget: hasBudget ? { usd, tokens, per: per ?? "", warnAt } : undefined,
    requestsPerMinute: options.requestsPerMinute ?? kept("rate", current?.requestsPerMinute),
    agents: options.agents ? { names: options.agents } : kept("agents", current?.agents),
    plans: options.plans ? { names: options.plans } : kept("plans", current?.plans),
    sessions: options.sessions ?? current?.sessions ?? "",
  };
}

/** Says which of the limits that `--clear` named the caller still has, and where they come from. */
export function noteUncleared(options: LimitOptions, limits: CallerLimits | undefined, source: string): void {
  const [held, setAgain] = [byClearName(limits), byClearName(limitsFrom(options))];
  const left = options.clear?.filter((name) => held[name] && !setAgain[name]) ?? [];
  if (left.length > 0) note(`Still limited, ${source}: ${left.join(", ")}.`);
}

function byClearName(limits: CallerLimits | undefined): Record<string, unknown> {
  return { ...limits, rate: limits?.requestsPerMinute };
}

function dollars(text: string): number {
  if (/^\$?(\d{1,12}(\.\d*)?|\.\d+)$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Expected an amount in dollars, such as 50 or 0.25.");
}

function tokenCount(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number.");
}

/** The option may also be repeated. */
function names(text: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, ...text.split(/[\s,]+/).filter(Boolean)])];
}

function clearable(text: string, earlier: readonly string[] = []): string[] {
  const given = names(text.toLowerCase(), earlier);
  if (given.length > 0 && given.every((name) => CLEARABLE.includes(name))) return given;
  throw new InvalidArgumentError(`Expected some of ${CLEARABLE.join(", ")}.`);
}
