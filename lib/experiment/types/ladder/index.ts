import { changeOf, verdictSentence } from '../../analysis/sentences';
import type { Findings } from '../../analysis/types';
import type { FixedDesign } from '../../design';
import type { ExperimentType } from '../../experiment-type';
import { FIXED_ARMS } from '../../fixed-arms';
import { run } from '../run';

export const ladder: ExperimentType<FixedDesign> = {
  ...FIXED_ARMS,
  summarise: (design) => ({ ladder: design.ladder }),
  answer: ladderAnswer,
};

function ladderAnswer(findings: Findings): string {
  const { comparisons, method } = findings;
  const total = comparisons.find(({ role }) => role === 'total') ?? comparisons[0];
  if (!total) return run.answer(findings);
  if (method.protocol === 'article') return `${total.label}: ${changeOf(total)}, with no interval.`;
  return verdictSentence(total);
}
