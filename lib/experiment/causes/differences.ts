// Which comparisons have something to explain: those that were shown to differ, and those that a gate did not pass.
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { type Metric, metricOf } from '../metrics';
import { ALPHA, mean, pValue } from '../statistics';
import { judgePhase } from '../verdict/comparisons';
import { judgeGate } from '../verdict/gate';
import { completeRounds, estimateOf } from '../verdict/pairs';
import { compareWatched } from '../verdict/watched';

export interface Difference extends Contrast {
  /** 1 for a loss, in which costs rise, and -1 for a gain. 0 where only memory is to be looked at. */
  readonly direction: number;
  readonly rounds: readonly (readonly TrialRecord[])[];
  /** Which of a profile's tables bears on it. */
  readonly subject: 'code' | 'tuning';
  /** Null unless CPU per request moved in that direction: clearly or, for a loss, by more than the margin. */
  readonly cpu: CpuChange | null;
}

export interface CpuChange {
  readonly metric: Metric;
  readonly beforeUs: number;
  readonly changeUs: number;
  /** How much the arms' ratio varies from one start to the next, as a fraction. */
  readonly luck: number;
}

export function differencesOf(phase: Phase, history: History): Difference[] {
  const watched = history.design.watch ? compareWatched(phase, history) : [];
  const isStopped = history.design.gate === true && judgeGate(phase, history).status !== 0;
  return judgePhase(phase, history).flatMap(({ label, role, from, to, verdict, unchanged, failures }) => {
    const [before, after] = [from, to].map((arm) => phase.arms.find(({ id }) => id === arm)!.spec);
    if (
      unchanged ||
      failures?.to ||
      (role !== 'versus' && role !== 'step') ||
      before!.machine !== after!.machine
    )
      return [];
    const contrast = { label, role, from, to };
    const lost = watched.filter((each) => each.to === to && each.verdict === 'worse');
    const isLoss = verdict === 'worse' || lost.some(({ metric }) => !metric.startsWith('memory'));
    const subject = before!.tuning === after!.tuning ? 'code' : 'tuning';
    const metric = subject === 'tuning' && history.lab.sharedKernel ? 'total-cpu' : 'cpu';
    const rounds = completeRounds(contrast, (arm) => history.scored(arm));
    const estimate = estimateOf(contrast, metric, history);
    // A gate can end on another figure, or on a fault, before this one is clear.
    const looksDearer = Math.expm1(estimate.mean) > history.design.margin;
    const direction = isLoss ? 1 : verdict === 'better' ? -1 : Number(isStopped && looksDearer);
    const beforeUs = mean(history.scored(from).flatMap(({ result }) => metricOf(result, metric) ?? []));
    const cpu: CpuChange | null =
      Math.sign(estimate.mean) === direction &&
      (pValue(estimate) < ALPHA || (looksDearer && (estimate.samples > 1 || history.isLong(phase.name))))
        ? {
            metric,
            beforeUs,
            changeUs: beforeUs * Math.expm1(estimate.mean),
            luck: estimate.samples > 1 ? estimate.standardError * Math.sqrt(estimate.samples) : 0,
          }
        : null;
    return { ...contrast, direction, rounds, subject, cpu };
  });
}
