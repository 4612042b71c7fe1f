// The rules of a plan's shadow budget. Each is safe to apply twice, because a write whose reply is lost is made again.
import { isInForce } from "@turnpike/concurrency";
import type { Budget } from "@turnpike/config";
import type { Amount } from "@turnpike/contracts/ledger";
import type { ShadowReservation, ShadowSpend } from "@turnpike/contracts/shadow_job";
import { add, dayOf, NANO_USD_PER_USD, periodOf, ZERO } from "@turnpike/tenancy";

/** A reservation that is not settled in this time has lost its replica. Its call counts at its worst case. */
const RESERVATION_TTL_MS = 900_000;
/** The longest period of a budget fits in this many days. */
const KEPT_DAYS = 32;

export function isWithin({ usd = Infinity, tokens = Infinity }: Budget, amount: Amount): boolean {
  return amount.nanoUsd <= Math.round(usd * NANO_USD_PER_USD) && amount.tokens <= tokens;
}

/** Whether a call's worst case fits now, may fit once running calls have ended, or does not fit in this period. */
export function roomFor(spend: ShadowSpend, budget: Budget, wanted: ShadowReservation): "now" | "later" | "none" {
  if (spend.reservations.some(({ id }) => id === wanted.id)) return "now";
  const current = withoutLost(spend, wanted.timeMs);
  const spent = add(spentIn(current, budget, wanted.timeMs), wanted.amount);
  if (!isWithin(budget, spent)) return "none";
  const reserved = current.reservations.reduce((sum, { amount }) => add(sum, amount), spent);
  return isWithin(budget, reserved) ? "now" : "later";
}

/** Returns its argument if there is no room. */
export function reserve(spend: ShadowSpend, budget: Budget, wanted: ShadowReservation): ShadowSpend {
  if (spend.reservations.some(({ id }) => id === wanted.id) || roomFor(spend, budget, wanted) !== "now") return spend;
  const { days, reservations } = withoutLost(spend, wanted.timeMs);
  return { days, reservations: [...reservations, wanted] };
}

/** Replaces a reservation with what its call has cost. */
export function settle(spend: ShadowSpend, id: string, cost: Amount = ZERO): ShadowSpend {
  const reservation = spend.reservations.find((one) => one.id === id);
  if (!reservation) return spend;
  const day = dayOf(reservation.timeMs);
  const spent = add(cost, spend.days.find((one) => one.day === day)?.spent);
  const days = [...spend.days.filter((one) => one.day !== day), { day, spent }];
  return {
    days: days.sort((one, other) => other.day - one.day).slice(0, 2 * KEPT_DAYS),
    reservations: spend.reservations.filter((one) => one !== reservation),
  };
}

function withoutLost(spend: ShadowSpend, nowMs: number): ShadowSpend {
  const isLost = ({ timeMs }: ShadowReservation) => !isInForce(timeMs + RESERVATION_TTL_MS, RESERVATION_TTL_MS, nowMs);
  return spend.reservations.filter(isLost).reduce((left, { id, amount }) => settle(left, id, amount), spend);
}

/** What the calls that began in the budget's current period have cost. */
function spentIn({ days }: ShadowSpend, budget: Budget, nowMs: number): Amount {
  const { startMs, endMs } = periodOf(budget, nowMs);
  const isInPeriod = (day: number) => day >= dayOf(startMs) && day < dayOf(endMs);
  return days.reduce((sum, { day, spent }) => (isInPeriod(day) ? add(sum, spent) : sum), ZERO);
}
