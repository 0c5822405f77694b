// When servers have warmed up, judged from their CPU time for each request.
import { median } from '../common/median';
import { mean, variance } from '../common/moments';
import { sum } from '../common/sum';
import { trendOf } from '../common/trend';
import { costOf, inParts, joinSteps, type Step } from './recording';

/** The machine's own speed moves each arm's cost by about this much, and hardly moves their ratio. */
const TOLERANCE = { level: Math.log(1.1), ratio: Math.log(1.02) };
const LEAST_STEPS = 12;
/** It must have been steady for at least this part of the time. */
const STEADY_SHARE = 0.4;
/** A series is judged in this many parts, and so a moment in it is known only to within one. */
export const WINDOWS = 10;
const CLEAR_STANDARD_ERRORS = 3;
/**
 * V8 compiles on threads without a name, for about a second of CPU time, and a noisy machine can hide the fifth
 * that this adds. Its far dearer opening gives it away.
 */
const COLD_OPENING = { steps: 2, ratio: Math.log(1.25), cpuSeconds: 1 };
/** A JIT's first tier gives a level cost for many seconds, while its threads take more than this of the CPU time. */
const COMPILING = { share: 0.03, steps: 6 };
/** HotSpot's last tier takes up a method after 5,000 calls, and may rest until then. A slow server is not waited for. */
const LAST_TIER = { answers: 6000, mostSeconds: 15 };
/**
 * From each third of a long start to the next. A JIT, a collector or the machine moves them less, or not one way.
 * The ratio of unlike arms wanders more. What only widens a large lead is not worth lengthening a warm-up twice.
 */
const STILL_WARMING = {
  level: Math.log(1.18),
  ratio: Math.log(1.07),
  shareOfLead: 0.15,
  againShareOfLead: 0.5,
};
/** An arm is behind by this much, and by this much more in each third of a series. */
const FALLING_BEHIND = { gap: Math.log(1.15), growth: Math.log(1.01) };
/** The ratio of two arms in the first of these parts of a long start, beside its spread in the others. */
export const ONE_OFF = { parts: 6, least: Math.log(1.04), deviations: 4 };
/** A flaw in a change's size that is under this part of it is not worth a long round. */
export const NEGLIGIBLE_SHARE = 0.1;

const logCostOf = ({ cpuSeconds, answers }: Step): number =>
  Math.log((cpuSeconds + 1e-6) / Math.max(answers, 0.5));

/** For the steps that every arm has. */
function logCostsOf(series: readonly (readonly Step[])[]): number[][] {
  const length = Math.min(...series.map((steps) => steps.length));
  return series.map((steps) => steps.slice(0, length).map(logCostOf));
}

const thirdsOf = (values: readonly number[]): [number, number, number] =>
  inParts(values, 3).map(median) as [number, number, number];

/** Its own cost keeps growing, as with a scan of a list that grows. No wait would end that, or change the ranking. */
function fallsBehind(own: readonly number[], other: readonly number[]): boolean {
  const [first, middle, last] = thirdsOf(own.map((cost, step) => cost - other[step]!));
  const [ownFirst, , ownLast] = thirdsOf(own);
  return (
    last > FALLING_BEHIND.gap &&
    Math.min(middle - first, last - middle) > FALLING_BEHIND.growth &&
    ownLast - ownFirst > (last - first) / 2
  );
}

/**
 * How many steps came before every arm, and the ratio between them, was steady. Null while that is unknown.
 * Medians keep a collection or a timer from passing for a trend.
 */
export function warmupSteps(series: readonly (readonly Step[])[]): number | null {
  const length = Math.min(...series.map((steps) => steps.length));
  if (length < LEAST_STEPS) return null;
  const steps = Math.max(
    // A cost that rises for every arm alike, as when their tables grow, is no warm-up.
    ...logCostsOf(series).map((own) => settlesAt(own, TOLERANCE.level, (gap) => gap)),
    ratioSteps(series),
  );
  const most = Math.floor((1 - STEADY_SHARE) * length);
  const least = Math.max(...series.map((own) => (openCold([openingOf(own)]) ? stepsToWork(own) : 0)));
  return steps <= most ? Math.max(steps, Math.min(least, most)) : null;
}

/** The part of a warm-up that the machine's speed cannot explain. */
export function ratioSteps(series: readonly (readonly Step[])[]): number {
  const costs = logCostsOf(series).filter((own, _, all) => !all.some((other) => fallsBehind(own, other)));
  const usual = costs[0]!.map((_, step) => sum(costs.map((own) => own[step]!)) / costs.length);
  // Of two arms, each is half of their ratio from the middle.
  const ratios = costs.map((own) => own.map((cost, step) => 2 * (cost - usual[step]!)));
  return Math.max(...ratios.map((own) => settlesAt(own, TOLERANCE.ratio, Math.abs)));
}

/** Whether a long start's costs were on the move to its end, as when a large cache fills. */
export function isStillWarming(
  series: readonly (readonly Step[])[],
  { areSideBySide, hadLongWarmup }: { readonly areSideBySide: boolean; readonly hadLongWarmup: boolean },
): boolean {
  const costs = logCostsOf(series);
  if (costs[0]!.length < 3 * LEAST_STEPS) return false;
  const { level, ratio, shareOfLead, againShareOfLead } = STILL_WARMING;
  const forLead = (lead: number): number => lead * (hadLongWarmup ? againShareOfLead : shareOfLead);
  const keepsFalling = (values: readonly number[], ...least: number[]): boolean => {
    const [first, middle, last] = thirdsOf(values);
    return Math.min(first - middle, middle - last) > Math.max(...least);
  };
  return costs.some((own) => {
    const gaps = costs
      .filter((other) => other !== own && !fallsBehind(other, own))
      .map((other) => own.map((cost, step) => cost - other[step]!));
    const leads = gaps.map((gap) => -median(gap));
    return (
      keepsFalling(own, level, leads.length > 0 ? forLead(Math.min(...leads)) : 0) ||
      (areSideBySide &&
        gaps.some((gap, at) => keepsFalling(gap, ratio, forLead(leads[at]!), -shareOfLead * leads[at]!)))
    );
  });
}

/** A one-off cost, as when a JIT recompiles, comes at the same age in every start. Medians would pass over it. */
export function opensWithOneOffCost(series: readonly (readonly Step[])[]): boolean {
  if (series.some(({ length }) => length < 3 * LEAST_STEPS)) return false;
  const [base = [], ...others] = series.map((steps) => inParts(steps, ONE_OFF.parts).map(costOf));
  return others.some((own) => {
    const [first = NaN, ...rest] = own.map((cost, part) => Math.log(cost / base[part]!));
    const { least, deviations } = ONE_OFF;
    const usual = Math.max(
      least,
      deviations * Math.sqrt(variance(rest)),
      NEGLIGIBLE_SHARE * Math.abs(mean(rest)),
    );
    return Math.abs(first - mean(rest)) > usual;
  });
}

/** The log ratio of its first costs to its last. */
export function openingOf(steps: readonly Step[]): number {
  const costs = steps.map(logCostOf);
  return sum(costs.slice(0, COLD_OPENING.steps)) / COLD_OPENING.steps - median(inParts(costs, 4)[3]!);
}

export const openCold = (openings: readonly number[]): boolean => mean(openings) > COLD_OPENING.ratio;

function stepsToWork(steps: readonly Step[]): number {
  let worked = 0;
  return 1 + steps.filter(({ cpuSeconds }) => (worked += cpuSeconds) < COLD_OPENING.cpuSeconds).length;
}

export const showsJit = (steps: readonly Step[]): boolean =>
  steps.some(({ compilingSeconds }) => compilingSeconds);

/** How many steps came before every arm's JIT came to rest. Null while one has not. */
export function compilingSteps(series: readonly (readonly Step[])[]): number | null {
  const isResting = (steps: readonly Step[]): boolean =>
    steps.length === COMPILING.steps &&
    sum(steps.map(({ compilingSeconds = 0 }) => compilingSeconds)) <=
      COMPILING.share * joinSteps(steps).cpuSeconds;
  const hasReachedLastTier = (steps: readonly Step[]): boolean => {
    const { answers, seconds } = joinSteps(steps);
    return !showsJit(steps) || answers >= LAST_TIER.answers || seconds >= LAST_TIER.mostSeconds;
  };
  const ends = series.map((steps) =>
    steps.findIndex(
      (_, from) =>
        isResting(steps.slice(from, from + COMPILING.steps)) && hasReachedLastTier(steps.slice(0, from + 1)),
    ),
  );
  return ends.includes(-1) ? null : Math.max(...ends);
}

/** The first step from which both the next few values and the next many are where the last ones are. */
function settlesAt(values: readonly number[], tolerance: number, sizeOf: (gap: number) => number): number {
  const late = inParts(values, 4)[3]!;
  const [level, window] = [median(late), Math.max(2, Math.round(values.length / WINDOWS))];
  const half = values.slice(values.length >> 1);
  // The median gap between neighbours is 0.95 of the standard deviation, and ignores a trend.
  const noise = median(half.slice(1).map((value, index) => Math.abs(value - half[index]!)));
  if (sizeOf(clearFallOf(half)) > tolerance) return Infinity;
  const isThere = (part: readonly number[]): boolean =>
    sizeOf(median(part) - level) <= tolerance + 2 * noise * Math.sqrt(1 / part.length + 1 / late.length);
  const step = values.findIndex(
    (_, from) => isThere(values.slice(from, from + window)) && isThere(values.slice(from, from + 3 * window)),
  );
  return step < 0 ? Infinity : step;
}

/** How far a line through the values falls from the first to the last. Zero where their scatter could explain that. */
function clearFallOf(values: readonly number[]): number {
  const { rise, standardError } = trendOf(values);
  return Math.abs(rise) > CLEAR_STANDARD_ERRORS * standardError ? -rise : 0;
}
