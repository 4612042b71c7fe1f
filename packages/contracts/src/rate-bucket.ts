const MINUTE_MS = 60_000;

/**
 * Takes one request from a bucket that holds a minute's worth and refills evenly. The bucket is one number, the time
 * at which it will be full again. If `waitMs` is above zero, the request has to wait that long and takes nothing.
 */
export function drawFrom(fullMs: number, perMinute: number, nowMs: number): { fullMs: number; waitMs: number } {
  const next = Math.max(fullMs, nowMs) + MINUTE_MS / perMinute;
  // Rounding forgives the error that the fractions add up to.
  return { fullMs: next, waitMs: Math.round(next - nowMs - MINUTE_MS) };
}
