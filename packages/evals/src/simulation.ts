// Simulated runs, which measure how often the verdict is wrong.
import { EvalAnswer, type EvalResult } from "@turnpike/contracts/eval";
import { seeded } from "@turnpike/proof/simulation";
import { compare, DEFAULT_TOLERANCE, gradeByChecks } from "./comparison.ts";

export interface Scenario {
  readonly cases: number;
  /** A case has from 1 to twice this many steps, less one. */
  readonly meanSteps: number;
  /** How many times each step is asked. */
  readonly repeats?: number;
  /** The share of steps that pass or fail by chance. Of the others, 80% always pass. */
  readonly noise: number;
  /** The share of all steps that the candidate loses on average. They lie in a third of the cases. */
  readonly loss: number;
}

const ANSWERS = [EvalAnswer.create({ passed: false }), EvalAnswer.create({ passed: true })] as const;

/** Returns the share of runs that end in each verdict, and the share whose interval holds the true difference. */
export function simulate({ cases, meanSteps, repeats = 1, noise, loss }: Scenario, runs: number, seed: number) {
  const random = seeded(seed);
  const shares = { passed: 0, regressed: 0, inconclusive: 0, covered: 0 };
  const passRate = noise / 2 + 0.8 * (1 - noise);
  for (let run = 0; run < runs; run++) {
    const results: EvalResult[] = [];
    const stepsByCase = new Map<string, number>();
    for (let index = 0; index < cases; index++) {
      const [caseId, steps] = [String(index), 1 + Math.floor(random() * (2 * meanSteps - 1))];
      stepsByCase.set(caseId, steps * repeats);
      const breakRate = random() < 1 / 3 ? (3 * loss) / passRate : 0;
      const kinds = Array.from({ length: steps }, () => {
        return { isNoisy: random() < noise, isEasy: random() < 0.8, isBroken: random() < breakRate };
      });
      for (let round = 0; round < repeats; round++) {
        // Each variant has good or bad luck for a whole conversation, so the noise of its steps is correlated.
        const [baselineLuck, candidateLuck] = [0.25 + random() / 2, 0.25 + random() / 2];
        for (const [step, { isNoisy, isEasy, isBroken }] of kinds.entries()) {
          const passes = (luck: number) => (isNoisy ? random() < luck : isEasy);
          const baseline = ANSWERS[passes(baselineLuck) ? 1 : 0];
          const candidate = ANSWERS[passes(candidateLuck) && !isBroken ? 1 : 0];
          results.push({ caseId, step, round, baseline, candidate, ...gradeByChecks(baseline, candidate) });
        }
      }
    }
    const { verdict, quality } = compare(results, { stepsByCase, isJudged: false, tolerance: DEFAULT_TOLERANCE });
    shares[verdict as keyof typeof shares] += 1 / runs;
    if ((quality?.low ?? -1) <= -loss && -loss <= (quality?.high ?? 1)) shares.covered += 1 / runs;
  }
  return shares;
}
