import { costSentences } from '../../analysis/machine-summaries';
import { failureSentences, verdictSentence } from '../../analysis/sentences';
import type { Findings } from '../../analysis/types';
import type { Phase } from '../../design';
import type { ExperimentType } from '../../experiment-type';
import { FIXED_ARMS, mainPhaseOf } from '../../fixed-arms';
import type { History } from '../../history';
import { areLastStartsSettled, lastStartsPhase, mayCheckConcurrency } from '../../verdict/last-starts';
import { judgeGate } from '../../verdict/gate';
import type { CompareDesign } from './design';

export const compare: ExperimentType<CompareDesign> = {
  ...FIXED_ARMS,
  nextPhase,
  isSettled: areLastStartsSettled,
  explainedPhase: 'main',
  summarise: ({ commits }) => (commits ? { commits } : {}),
  answer: compareAnswer,
  notes: noiseNotes,
};

function nextPhase(design: CompareDesign, history: History): Phase | null {
  const [main] = history.phases;
  if (!main)
    return {
      ...mainPhaseOf(design),
      ...(mayCheckConcurrency(design, design.arms) && { reservesRound: true }),
    };
  return design.watch?.figures && judgeGate(main, history).status === 0
    ? lastStartsPhase(main, history)
    : null;
}

function compareAnswer({ gate, arms, comparisons, method }: Findings): string {
  if (!gate)
    return [...comparisons.map(verdictSentence), ...costSentences(arms), ...failureSentences(arms)].join(' ');
  const length = method.stoppedBy === 'rounds' ? '--rounds' : '--budget';
  const lacksAdvice = gate.outcome === 'undecided' && gate.reasons.some((reason) => !/ --[a-z]/.test(reason));
  const advice = lacksAdvice ? [`Raise ${length} or --margin.`] : [];
  const outcome = gate.outcome === 'undecided' ? 'is undecided' : gate.outcome;
  return [`The gate ${outcome}.`, ...gate.reasons, ...advice].join(' ');
}

/** An A/A comparison has no true difference, so its interval is the lab's resolution. */
function noiseNotes({ arms, comparisons: [first] }: Findings): string[] {
  const specs = new Set(arms.map((arm) => JSON.stringify(arm.spec)));
  if (specs.size > 1 || !first?.low || !first.high) return [];
  const reach = 100 * (Math.sqrt(first.high / first.low) - 1);
  return [
    `Both sides are the same, so this is the lab's noise: it resolves about ±${reach.toFixed(1)}% in ${first.pairs} rounds.`,
  ];
}
