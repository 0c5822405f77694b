// Whether a loss in short starts may be that of a cold server, such as one that is filling a cache or building an index.
import { trendOf } from '../../common/trend';
import { costOf, growthOf, inParts, joinSteps, type Step } from '../../measure/recording';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { median, pairedEstimate, pValue } from '../statistics';
import { watchedSteps } from './faults';
import { longRunOf } from './horizon';
import { completeRounds, estimateOf } from './pairs';
import { sideEffects } from './side-effects';

const LEAST = { starts: 3, steps: 8 };
/** Generous, since a false alarm costs only a horizon, and a miss fails a gain. */
const ALPHA = 0.1;
/** A loss that took this many horizons to show is uneven, and the check adds little to the wait. */
const SLOW_LOSS_HORIZONS = 2;
/** Signs of start-up work: a slow path that serves meanwhile, work in the background, and a buffer's first filling. */
const STARTING_UP = { loss: Math.log(1.15), idleCpus: 0.02, growthBytes: 2e6, growthOverBase: 2 };

/** Long starts then have the last word, unless it has failed for a reason that no warm-up mends. */
export function awaitsLongStarts(phase: Phase, history: History): boolean {
  const { horizonSeconds, contrasts, name } = phase;
  if (horizonSeconds === undefined || history.isLong(name)) return false;
  const mayBeCold = (contrast: Contrast): boolean =>
    history.scored(contrast.to)[0]?.result.pace?.hasManyKeys ||
    history.secondsSpent(name) >= SLOW_LOSS_HORIZONS * horizonSeconds ||
    mayBeStartingUp(contrast, history) ||
    mayPutOffWork(contrast, history) ||
    isMoving(contrast, horizonSeconds, history);
  const isInDoubt = history.rounds(name).some(({ kind }) => kind === 'horizon')
    ? (contrast: Contrast): boolean =>
        differsWhenLong(contrast, history) && longRunOf(phase, history).next !== undefined
    : mayBeCold;
  return (
    contrasts.some((contrast) => history.failures(contrast.to).length === 0 && isInDoubt(contrast)) &&
    sideEffects(phase, history).every(({ status }) => status !== 3)
  );
}

/** The median of the base's starts, and of the change's. */
function usualOf(contrast: Contrast, history: History, figureOf: (trial: TrialRecord) => number): number[] {
  return [contrast.from, contrast.to].map((arm) => median(history.scored(arm).map(figureOf)));
}

const growsMore = (bytes: number, othersBytes: number): boolean =>
  bytes > STARTING_UP.growthBytes + STARTING_UP.growthOverBase * Math.max(0, othersBytes);

function mayBeStartingUp(contrast: Contrast, history: History): boolean {
  const [baseIdle = 0, idle = 0] = usualOf(contrast, history, ({ result }) => result.idleCpus ?? 0);
  const [baseGrowth = 0, growth = 0] = usualOf(contrast, history, ({ result: { series = [] } }) =>
    series.length > 0 ? series.at(-1)!.memoryBytes - series[0]!.memoryBytes : 0,
  );
  return (
    estimateOf(contrast, 'cpu', history).mean > STARTING_UP.loss ||
    idle - baseIdle > STARTING_UP.idleCpus ||
    growsMore(growth, baseGrowth)
  );
}

/** A base that collects a large batch looks cheap until it writes that out. */
function mayPutOffWork(contrast: Contrast, history: History): boolean {
  const [base = 0, own = 0] = usualOf(contrast, history, (trial) =>
    growthOf('memoryBytes', watchedSteps(trial)),
  );
  return growsMore(base, own);
}

/** By enough to change what would be said of the loss. */
function differsWhenLong(contrast: Contrast, history: History): boolean {
  const short = estimateOf(contrast, 'cpu', history).mean;
  const long = estimateOf(contrast, 'cpu', history, null, (arm) => history.watched(arm)).mean;
  return !(Math.abs(long - short) < Math.max(Math.abs(short) / 2, Math.log1p(history.design.margin)));
}

/** Noise can hide a trend from one warm-up, but not one that every start has, and that would undo or double the loss. */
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

/**
 * From the last third of the warm-up, since before that a slower arm reaches each step of its JIT later.
 * Only side by side is the ratio free of the machine's drift.
 */
function lateSteps({ result: { series = [] } }: TrialRecord): Step[] {
  const [warmup = [], together = []] = ['warm-up', 'cost'].map((wanted) =>
    series.filter(({ purpose }) => purpose === wanted),
  );
  return together.length > 0 ? [...inParts(warmup, 3)[2]!, ...together] : [];
}
