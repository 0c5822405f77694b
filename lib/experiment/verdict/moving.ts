// Whether the ratio between two arms is still changing in their short starts, as when a large cache fills.
import { trendOf } from '../../common/trend';
import { costOf, type Step } from '../../measure/recording';
import { percentChange } from '../analysis/sentences';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { mean } from '../statistics';
import { completeRounds, estimateOf } from './pairs';

/** Noise can hide such a trend from the first warm-up, but not from several starts together. */
const LEAST = { starts: 3, steps: 8, standardErrors: 3, shareOfChange: 0.5 };

/** A reason for each contrast that long starts must settle. */
export function stillMoving(phase: Phase, history: History): string[] {
  if (!phase.horizonSeconds || history.rounds(phase.name).some(({ kind }) => kind === 'long')) return [];
  return phase.contrasts.flatMap((contrast) => {
    const rise = sharedRise(contrast, history);
    const change = rise && percentChange(Math.exp(rise));
    return change
      ? `${contrast.label}: CPU per request still changed by ${change} within each short start.`
      : [];
  });
}

/** Zero unless every start shows it, and it is large beside the change itself. */
function sharedRise(contrast: Contrast, history: History): number {
  const trends = completeRounds(contrast, (arm) => history.scored(arm)).flatMap((trials) => {
    const [before = [], after = []] = trials.map(lateSteps);
    if (after.length < LEAST.steps || after.length !== before.length) return [];
    return trendOf(after.map((step, at) => Math.log(costOf([step]) / costOf([before[at]!]))));
  });
  if (trends.length < LEAST.starts) return 0;
  const rise = mean(trends.map((trend) => trend.rise));
  const least = Math.max(
    Math.log1p(history.design.margin),
    (LEAST.standardErrors * Math.hypot(...trends.map(({ standardError }) => standardError))) / trends.length,
    LEAST.shareOfChange * Math.abs(estimateOf(contrast, 'cpu', history).mean),
  );
  return Math.abs(rise) > least && trends.every((trend) => trend.rise * rise > 0) ? rise : 0;
}

/** From the middle of the warm-up. Only side by side is the ratio free of the machine's drift. */
function lateSteps({ result: { series = [] } }: TrialRecord): Step[] {
  const [warmup = [], together = []] = ['warm-up', 'cost'].map((wanted) =>
    series.filter(({ purpose }) => purpose === wanted),
  );
  return together.length > 0 ? [...warmup.slice(warmup.length >> 1), ...together] : [];
}
