import { verdictSentence } from '../../analysis/sentences';
import type { Findings } from '../../analysis/types';
import type { FixedDesign } from '../../design';
import type { ExperimentType } from '../../experiment-type';
import { FIXED_ARMS } from '../../fixed-arms';

export const compare: ExperimentType<FixedDesign> = {
  ...FIXED_ARMS,
  answer: ({ comparisons }) => comparisons.map(verdictSentence).join(' '),
  notes: noiseNotes,
};

/** An A/A comparison has no true difference, so its interval is the lab's resolution. */
function noiseNotes({ arms, comparisons: [first] }: Findings): string[] {
  const specs = new Set(arms.map((arm) => JSON.stringify(arm.spec)));
  if (specs.size > 1 || !first?.low || !first.high) return [];
  const reach = 100 * (Math.sqrt(first.high / first.low) - 1);
  return [
    `Both sides are the same, so this is the lab's noise: it resolves about ±${reach.toFixed(1)}% in ${first.pairs} rounds.`,
  ];
}
