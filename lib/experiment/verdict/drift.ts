// Where a long start disagrees with the short ones, which then give the wrong figures.
import { costOf, inParts, type Step } from '../../measure/recording';
import { NEGLIGIBLE_SHARE, ONE_OFF } from '../../measure/warm-up';
import { poolLatency } from '../analysis/latency';
import { routeNames } from '../analysis/route-summaries';
import { percentChange } from '../analysis/sentences';
import type { Contrast } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { type Metric, metricOf, METRICS, requestsNeededFor } from '../metrics';
import {
  isLoss,
  type LogEstimate,
  mean,
  pairedEstimate,
  pValue,
  studentQuantile,
  variance,
} from '../statistics';
import { type Sign, watchedSteps } from './faults';
import { busyCpusEstimate, busyCpusOf, completeRounds, estimateOf } from './pairs';
import { answersMore } from './watched';

/** The least gaps from the short starts that matter. One long turn is as noisy as the machine. */
const DRIFT = {
  gain: Math.log(1.05),
  unpaired: Math.log(1.2),
  withIdleCpu: Math.log(1.08),
  busyCpus: Math.log(1.05),
};

/** However widely short starts differ, a large loss that a long one hardly shows may be a cost of starting. */
const UNDONE = { leastLoss: Math.log(1.08), share: 2 / 3 };

/** Beyond what a lower rate explains, and from this many requests past the percentile. */
const SLOWER = { p50: Math.log(1.25), p99: Math.log(2), samplesBeyond: { loaded: 10, single: 2 } };
/** The standard deviation of a ratio. The luck of a start and the machine's noise give half of this. */
const LUMPS = { spread: 0.06, starts: 3 };
const RARE_LUCK = { deviations: 4, starts: 4 };
const COLD = { ratio: 1.5, ownRatio: 1.2, starts: 3 };
/** With the error of its readings. */
const ONE_CPU = 1.05;
/** Beyond the margin, and beyond what the machine's noise gives so many times in a row. */
const LASTING = { loss: 0.5, starts: 4 };
/** The rate of so idle a server owes nothing to its JIT or the machine's speed. A loss that is fading may yet end. */
const WAITING = { busyCpus: 0.1, alpha: 0.005, shareOfLoss: 0.7 };

type Pair = readonly [from: TrialRecord, to: TrialRecord];

const ratioIn = (metric: Metric, [from, to]: readonly TrialRecord[]): number =>
  (metricOf(to!.result, metric) ?? NaN) / (metricOf(from!.result, metric) ?? NaN);

export function contrastDrift(contrast: Contrast, long: Pair, history: History): Sign[] {
  const [from, to] = long;
  const [before, after] = [watchedSteps(from), watchedSteps(to)];
  const short = completeRounds(contrast, (arm) => history.scored(arm));
  const ratio = (metric: Metric): number => ratioIn(metric, long);
  const isPaired = after[0]?.purpose === 'cost';
  // A drift near the limit must not be dismissed because the start that should confirm it fell just short.
  const isFirst = from === history.watched(contrast.from)[0];
  const [least, gain] = isPaired
    ? [Math.log1p(history.design.margin), isFirst ? DRIFT.gain : DRIFT.gain / 2]
    : [DRIFT.unpaired / 2, DRIFT.unpaired];
  const ending = after.length >= 3 ? costOf(inParts(after, 3)[2]!) / costOf(inParts(before, 3)[2]!) : NaN;
  const hasIdleCpu = to.result.limiter === 'round-trips' && from.result.limiter !== 'round-trips';
  const drift = (metric: Metric, found: number, loss: number, better: number): Sign | undefined =>
    driftSign(contrast.label, metric, found, estimateOf(contrast, metric, history), { loss, better });
  const busyGap = busyCpusEstimate([[from, to]]).mean - busyCpusEstimate(short).mean;
  // What is left to move the rate is the machine's speed, which changes between the two long turns.
  const isAsBusy =
    isPaired &&
    from.result.pace?.isCpuBound &&
    (Math.abs(busyGap) < DRIFT.busyCpus || fillsOneCpu([...short, long]));
  const leastRateLoss = hasIdleCpu ? DRIFT.withIdleCpu : DRIFT.unpaired;
  const luck = isPaired && isFirst ? luckOf(contrast, [before, after], history) : 1;
  const costDrift = (by: number): Sign | undefined =>
    drift('cpu', ratio('cpu') / by, least, gain) ?? drift('cpu', ending / by, 1.5 * least, Infinity);
  const rateLoss = estimateOf(contrast, 'throughput', history).mean - Math.log(ratio('throughput'));
  return [
    ...long.map((trial) => coldSign(contrast.label, trial, history)),
    isPaired ? lumpSign(contrast, [before, after], history) : undefined,
    costDrift(luck) && costDrift(1),
    isAsBusy ? undefined : drift('throughput', ratio('throughput'), leastRateLoss, DRIFT.unpaired),
    ...latencySigns(contrast, long, Math.max(0, rateLoss), history),
  ].filter((sign) => sign !== undefined);
}

/** Each then gets less of it only when another program takes a share. */
const fillsOneCpu = (starts: readonly (readonly TrialRecord[])[]): boolean =>
  starts.flat().every((trial) => trial.result.limiter === 'server-cpu' && busyCpusOf(trial) < ONE_CPU);

/**
 * A rare process is a tenth dearer for its whole life. Unlike drift, that shows already at the age of the short starts.
 * This is the factor by which it does; 1 for a usual start.
 */
function luckOf(contrast: Contrast, long: readonly Step[][], history: History): number {
  const { mean: short, standardError, samples } = estimateOf(contrast, 'cpu', history);
  if (samples < RARE_LUCK.starts) return 1;
  const { length } = watchedSteps(history.scored(contrast.from)[0]!);
  const [before = NaN, after = NaN] = long.map((steps) => costOf(steps.slice(0, length)));
  const gap = Math.log(after / before) - short;
  return Math.abs(gap) > RARE_LUCK.deviations * standardError * Math.sqrt(samples) ? Math.exp(gap) : 1;
}

/** Once long starts give the figures, one of them is no proof. But a large loss that every short one had too needs no more. */
export function lastingLoss(contrast: Contrast, long: Pair, history: History): Sign[] {
  const { watch, margin } = history.design;
  const starts = completeRounds(contrast, (arm) => history.valid(arm));
  if (!watch?.figures || starts.length < LASTING.starts || long[1].result.pace?.endedCold) return [];
  const [before = NaN, after = NaN] = long.map((trial) =>
    costOf(inParts(watchedSteps(trial), ONE_OFF.parts).at(-1)!),
  );
  const metric = (['throughput', 'cpu'] as const).find((each) =>
    starts.every((start) =>
      isLoss(ratioIn(each, start), { ...METRICS[each], margin: LASTING.loss + margin }),
    ),
  );
  // A slow path may have served for most of the start.
  if (!metric || (metric === 'cpu' && !(after / before > 1 + LASTING.loss))) return [];
  const change = percentChange(ratioIn(metric, long));
  const reason = `${contrast.label}: ${METRICS[metric].label} is far worse in all ${starts.length} starts, and ${change} under continuous load.`;
  return [{ key: 'lasting', isFault: true, isWorse: true, isClear: true, reason }];
}

/** A nearly idle server takes minutes to warm up, and a longer wait for each request need not be sat through. */
export function waitSign(contrast: Contrast, long: Pair, history: History): Sign | undefined {
  const margin = history.design.watch?.figures?.throughput ?? Infinity;
  const starts = completeRounds(contrast, (arm) => history.valid(arm));
  const ratios = starts.map((start) => ratioIn('throughput', start));
  const [usual, lasting] = [pairedEstimate(ratios.map(Math.log)), ratioIn('throughput', long)];
  const waitsLonger =
    starts.length >= LASTING.starts &&
    long.every((trial) => busyCpusOf(trial) < WAITING.busyCpus && !trial.result.pace?.hasManyKeys) &&
    ratios.every((ratio) => isLoss(ratio, { ...METRICS.throughput, margin })) &&
    pValue(usual) < WAITING.alpha &&
    Math.log(lasting) < WAITING.shareOfLoss * usual.mean;
  const reason = `${contrast.label}: requests wait longer. Throughput is lower in all ${starts.length} starts, and ${percentChange(lasting)} after continuous load.`;
  return waitsLonger ? { key: 'wait', isFault: true, isWorse: true, isClear: true, reason } : undefined;
}

/** For an arm that is compared with nothing. */
export function levelDrift(label: string, long: TrialRecord, history: History): Sign[] {
  const rateOf = ({ result }: TrialRecord): number => metricOf(result, 'throughput') ?? NaN;
  const short = pairedEstimate(history.scored(long.arm).map(rateOf).map(Math.log));
  const least = { loss: DRIFT.withIdleCpu, better: DRIFT.withIdleCpu };
  return [driftSign(label, 'throughput', rateOf(long), short, least) ?? []].flat();
}

/** A route can come to wait for longer, as when its pool leaks, and hardly move the cost or the rate. */
function latencySigns(contrast: Contrast, long: Pair, rateLoss: number, history: History): Sign[] {
  const names = routeNames(long);
  // Short turns understate the queue of a much faster server.
  const single = answersMore(contrast, history);
  const percentiles = (single ? (['p50'] as const) : (['p50', 'p99'] as const)).filter(
    (each) => history.design.watch?.margins?.[each],
  );
  const beyond = SLOWER.samplesBeyond[single ? 'single' : 'loaded'];
  return (names.length > 0 ? names : [null]).flatMap((route) =>
    percentiles.flatMap((percentile) => {
      // Merged, since a rare route's figure in one short start says little.
      const pooledRatio = (trialsOf: (trial: TrialRecord) => TrialRecord[]): number => {
        const [before = NaN, after = NaN] = long.map((trial) => {
          const { requests, estimate } = poolLatency(trialsOf(trial), single ? { single: route } : route);
          return requests >= requestsNeededFor(percentile, beyond) ? estimate(percentile)! : NaN;
        });
        return after / before;
      };
      const gap = pooledRatio((trial) => [trial]) / pooledRatio(({ arm }) => history.scored(arm));
      const reason = differing(contrast.label + (route === null ? '' : `, at ${route}`), percentile, gap);
      const sign = { key: `${percentile} ${route}`, isFault: false, isWorse: true, reason };
      return Math.log(gap) > SLOWER[percentile] + rateLoss ? sign : [];
    }),
  );
}

/**
 * A server that was still cold makes every short start dearer than a long one ends. So can a machine that has sped up,
 * but then the long one is not dearer at their age.
 */
function coldSign(label: string, long: TrialRecord, history: History): Sign | undefined {
  const ending = inParts(watchedSteps(long), 3)[2]!;
  const short = history
    .scored(long.arm)
    .map(watchedSteps)
    .filter(({ length }) => length > 0);
  if (ending.length === 0 || short.length < COLD.starts) return undefined;
  if (!(Math.min(...short.map(costOf)) > COLD.ratio * costOf(ending))) return undefined;
  const latest = history.scored(long.arm).at(-1)!;
  const watched = watchedSteps(latest);
  const young = long.result.series!.filter((_, at) => watched.includes(latest.result.series![at]!));
  if (!(costOf(young) > COLD.ownRatio * costOf(ending))) return undefined;
  const reason = `${label}: the servers were still warming up in their short starts.`;
  return { key: 'cold', isFault: false, isWorse: true, isClear: true, reason };
}

function isSpread(pairs: readonly (readonly Step[][])[]): boolean {
  const ratios = pairs.map(([from, to]) => Math.log(costOf(to!) / costOf(from!)));
  return Math.sqrt(variance(ratios)) > Math.max(LUMPS.spread, NEGLIGIBLE_SHARE * Math.abs(mean(ratios)));
}

/** By far more than the luck of a start explains. */
export function doShortStartsDisagree(contrast: Contrast, history: History): boolean {
  const short = completeRounds(contrast, (arm) => history.scored(arm));
  const starts = short.map((trials) => trials.map(watchedSteps));
  return starts.length >= LUMPS.starts && starts[0]![0]![0]?.purpose === 'cost' && isSpread(starts);
}

/** Short starts disagree, and so do equally short parts of a long one, as with a rare collection. Only long ones hold several. */
function lumpSign(contrast: Contrast, long: readonly Step[][], history: History): Sign | undefined {
  if (!doShortStartsDisagree(contrast, history)) return undefined;
  const count = Math.floor(long[0]!.length / watchedSteps(history.scored(contrast.from)[0]!).length);
  const [before = [], after = []] = long.map((steps) => inParts(steps, count));
  if (!isSpread(before.map((part, at) => [part, after[at]!]))) return undefined;
  const reason = `${contrast.label}: CPU time comes in lumps that short starts catch or miss.`;
  return { key: 'lumps', isFault: false, isWorse: false, isClear: true, reason };
}

/** Whether one more short start could have given this figure. */
function driftSign(
  label: string,
  metric: Metric,
  found: number,
  { mean: short, standardError, degreesOfFreedom, samples }: LogEstimate,
  least: { readonly loss: number; readonly better: number },
): Sign | undefined {
  if (samples < 2) return undefined;
  const direction = METRICS[metric].higherIsBetter ? -1 : 1;
  const [loss, shortLoss] = [(Math.log(found) - short) * direction, short * direction];
  const luck = studentQuantile(0.95, degreesOfFreedom) * standardError * Math.sqrt(samples + 1);
  const isUndone = shortLoss > UNDONE.leastLoss && -loss > UNDONE.share * shortLoss;
  const reach = isUndone ? 0 : Math.max(luck, NEGLIGIBLE_SHARE * Math.abs(short));
  if (!(loss > Math.max(reach, least.loss) || -loss > Math.max(reach, least.better))) return undefined;
  const reason = differing(label, metric, found / Math.exp(short));
  return { key: `${metric} ${loss > 0}`, isFault: false, isWorse: loss > 0, reason };
}

const differing = (label: string, metric: Metric, gap: number): string =>
  `${label}: under continuous load, ${METRICS[metric].label} differs by ${percentChange(gap)} from the short rounds.`;
