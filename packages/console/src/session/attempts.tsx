// biome-ignore-all lint/suspicious/noArrayIndexKey: attempts are only ever added

import type { Attempt } from "@turnpike/contracts/attempt";
import { describeCandidate } from "@turnpike/contracts/candidates";
import type { ModelCall } from "@turnpike/contracts/evidence";
import { Check, X } from "lucide-react";
import { counted, duration, words } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";

interface Line {
  readonly attempt: Attempt;
  /** True if an earlier candidate for the same call gave no answer. */
  readonly isFailover: boolean;
  calls: number;
  durationMs: number;
}

/** Lists the models that actually ran, in order. Consecutive successful calls to one model share a line. */
export function Attempts({ calls }: { calls: readonly ModelCall[] }) {
  const lines: Line[] = [];
  for (const { attempts } of calls) {
    for (const attempt of attempts) {
      const model = describeCandidate(attempt.candidate);
      const last = lines.at(-1);
      if (
        last?.attempt.outcome === "ok" &&
        attempt.outcome === "ok" &&
        describeCandidate(last.attempt.candidate) === model
      ) {
        last.calls++;
        last.durationMs += attempt.durationMs;
      } else {
        lines.push({
          attempt,
          isFailover: model !== describeCandidate(attempts[0]?.candidate),
          calls: 1,
          durationMs: attempt.durationMs,
        });
      }
    }
  }
  if (lines.length === 0) return null;
  return (
    <ol className="attempts" aria-label="Models that ran">
      {lines.map(({ attempt: { candidate, outcome, detail }, isFailover, calls, durationMs }, index) => (
        <li key={index}>
          <div className="row">
            {outcome === "ok" ? <Check className="good" /> : <X className="bad" />}
            <code className="clip">{describeCandidate(candidate)}</code>
            {isFailover && <Badge tone="warn">Relay</Badge>}
            <span className="grow" />
            <span className="muted nowrap">
              {calls > 1 && `${counted(calls, "step")}, `}
              {outcome === "ok" ? duration(durationMs) : words(outcome)}
            </span>
          </div>
          {detail && <p className="muted text">{detail}</p>}
        </li>
      ))}
    </ol>
  );
}
