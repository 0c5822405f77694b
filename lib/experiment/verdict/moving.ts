// Whether a loss is still growing or shrinking within its short starts, as when a large cache fills.
import { trendOf } from '../../common/trend';
import { costOf, joinSteps, type Step } from '../../measure/recording';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { pairedEstimate, pValue } from '../statistics';
import { longRunOf } from './horizon';
import { completeRounds, estimateOf } from './pairs';
import { sideEffects } from './side-effects';

const LEAST = { starts: 3, steps: 8 };
/** Generous, since a false alarm costs only a horizon, and a miss fails a gain. */
const ALPHA = 0.1;

/** Noise can hide such a trend from the first warm-up, but not from several starts. Long ones then have the last word. */
export function awaitsLongStarts(phase: Phase, history: History): boolean {
  const { horizonSeconds, contrasts, name } = phase;
  const kinds = history.rounds(name).map(({ kind }) => kind);
  return (
    horizonSeconds !== undefined &&
    !history.isLong(name) &&
    sideEffects(phase, history).every(({ status }) => status !== 3) &&
    contrasts.some((contrast) => isMoving(contrast, horizonSeconds, history)) &&
    (!kinds.includes('horizon') || longRunOf(phase, history).next !== undefined)
  );
}

/** In the same direction in every start, and fast enough to undo or double the loss within the horizon. */
function isMoving(contrast: Contrast, horizonSeconds: number, history: History): boolean {
  const rises = completeRounds(contrast, (arm) => history.scored(arm)).flatMap((trials) => {
    const [before = [], after = []] = trials.map(lateSteps);
    if (after.length < LEAST.steps || after.length !== before.length) return [];
    const { rise } = trendOf(after.map((step, at) => Math.log(costOf([step]) / costOf([before[at]!]))));
    return (rise * horizonSeconds) / joinSteps(after).seconds;
  });
  const [trend, loss] = [pairedEstimate(rises), estimateOf(contrast, 'cpu', history).mean];
  return (
    rises.length >= LEAST.starts &&
    loss > Math.log1p(history.design.margin) &&
    Math.abs(trend.mean) > loss &&
    rises.every((rise) => rise * trend.mean > 0) &&
    pValue(trend) < ALPHA
  );
}

/** From the middle of the warm-up. Only side by side is the ratio free of the machine's drift. */
function lateSteps({ result: { series = [] } }: TrialRecord): Step[] {
  const [warmup = [], together = []] = ['warm-up', 'cost'].map((wanted) =>
    series.filter(({ purpose }) => purpose === wanted),
  );
  return together.length > 0 ? [...warmup.slice(warmup.length >> 1), ...together] : [];
}
