// What only a long start shows: stalls, memory or a cost that keeps growing, and a cost or a rate that short starts got wrong.
import { sum } from '../../common/sum';
import { trendOf } from '../../common/trend';
import { answersIn, costOf, inParts, memoryGrowthOf, type Step } from '../../measure/recording';
import { bytes, percentChange, time } from '../analysis/sentences';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { RoundKind, TrialRecord } from '../journal/records';
import { type Metric, metricOf, METRICS } from '../metrics';
import { type LogEstimate, mean, pairedEstimate, studentQuantile } from '../statistics';
import { completeRounds, estimateOf } from './pairs';

/** A busy machine holds a process up for tens of milliseconds, and both arms at once. */
export const STALL = { leastUs: 100_000, overBase: 2.5 };
/**
 * Twins that stall at random have the first six on one given side in one run of 64. Rare stalls miss some long
 * starts, so the watch goes on while there is one for every two.
 */
const STALLS = { clear: 6, forEachOfBase: 3, starts: 3, startsForEach: 2 };
/** Over the horizon, and beside the base. A scan of a list that grows does this long before it is a loss. */
const RISE = { least: 0.01, windows: 12, standardErrors: 4 };
/** A heap grows in a few steps until it has found its size. A leak grows in every part of the horizon. */
const LEAK = { leastBytes: 2e6, clearBytes: 5e7, overBase: 1.5, parts: 3, leastPart: 0.15 };
/** The least gaps from the short starts that matter. One long turn is as noisy as the machine. */
const DRIFT = { gain: Math.log(1.05), unpaired: Math.log(1.2), withIdleCpu: Math.log(1.08) };

/** A faster server's heap is some tens of megabytes larger. A long start's has more time to differ by luck. */
const BLOAT = { leastBytes: 5e7, inLongStart: 2 };
const COLD = { ratio: 1.5, starts: 3 };

/** Something that one long start showed of one contrast. */
interface Sign {
  /** Equal for the same thing seen in another start. */
  readonly key: string;
  readonly isFault: boolean;
  /** It needs no second look. */
  readonly isClear?: boolean;
  /** Otherwise, how many long starts must show it. Default: 2. */
  readonly starts?: number;
  /** It is too rare to count yet, and too frequent to dismiss. */
  readonly isOpen?: boolean;
  /** It may be a loss, or hide one. */
  readonly isWorse: boolean;
  readonly reason: string;
}

export interface LongRun {
  /** Stalls and leaks that are confirmed. */
  readonly faults: readonly string[];
  /** What points to a loss, and has yet to be confirmed or sized. */
  readonly doubts: readonly string[];
  /** The kind of round that would settle what is open. */
  readonly next?: RoundKind;
}

export function longRunOf(phase: Phase, history: History): LongRun {
  const isLong = history.rounds(phase.name).some(({ kind }) => kind === 'long');
  const starts =
    phase.contrasts.length > 0
      ? phase.contrasts.map((contrast) => signsOf(contrast, isLong, history))
      : phase.arms.map(({ id, label }) => levelSigns(id, label, isLong, history));
  const stalls = phase.contrasts.flatMap((contrast) => allStalls(contrast, history) ?? []);
  const faults = stalls.flatMap(({ isClear, reason }) => (isClear ? reason : []));
  if (faults.length > 0) return { faults, doubts: [] };
  const doubts = stalls.flatMap(({ isOpen, reason }) => (isOpen ? reason : []));
  const wanted = new Set<RoundKind>(doubts.length > 0 ? ['horizon'] : []);
  for (const rounds of starts) {
    for (const key of new Set(rounds.flat().map((sign) => sign.key))) {
      const seen = rounds.flat().filter((sign) => sign.key === key);
      const { isFault, isWorse, reason, starts: needed = 2 } = seen[0]!;
      const isConfirmed =
        seen.some(({ isClear }) => isClear) || (seen.length >= needed && 2 * seen.length >= rounds.length);
      if (isConfirmed && isFault) faults.push(reason);
      else if (isConfirmed || rounds.length === seen.length) {
        wanted.add(isConfirmed ? 'long' : 'horizon');
        if (isWorse && !(key === 'stall' && stalls.some(({ isOpen }) => isOpen))) doubts.push(reason);
      }
    }
  }
  // A horizon that the lab spoiled has shown nothing.
  const isLacking =
    phase.horizonSeconds &&
    starts.every((rounds) => rounds.length === 0) &&
    history.rounds(phase.name).filter(({ kind }) => kind !== 'short').length < 2;
  return {
    faults,
    doubts,
    next: wanted.has('long') ? 'long' : wanted.size > 0 || isLacking ? 'horizon' : undefined,
  };
}

/** The steps of the arm's longest unbroken load. */
function watchedSteps({ result: { series = [] } }: TrialRecord): Step[] {
  const together = series.filter(({ purpose }) => purpose === 'cost');
  return together.length > 0 ? together : series.filter(({ purpose }) => purpose === 'timed');
}

/** That of the changed arm. Undefined where there is no one such arm. */
function nameOf({ from, to, parts }: Contrast, history: History): string | undefined {
  if (parts || history.measuredAs(from) === history.measuredAs(to)) return undefined;
  return history.phases.flatMap(({ arms }) => arms).find(({ id }) => id === to)!.label;
}

/** Counted over all starts, short and long. */
function allStalls(contrast: Contrast, history: History): Sign | undefined {
  const name = nameOf(contrast, history);
  const rounds = completeRounds(contrast, (arm) => history.valid(arm));
  if (!name || rounds.length === 0) return undefined;
  const [before = [], after = []] = [0, 1].map((side) =>
    rounds.flatMap((trials) => watchedSteps(trials[side]!)),
  );
  return stallSign(name, before, after, completeRounds(contrast, (arm) => history.watched(arm)).length);
}

/** For each long start. */
function signsOf(contrast: Contrast, isLong: boolean, history: History): Sign[][] {
  const name = nameOf(contrast, history);
  if (!name) return [];
  return completeRounds(contrast, (arm) => history.watched(arm)).map(([from, to]) => {
    const [before, after] = [watchedSteps(from!), watchedSteps(to!)];
    const faults = [
      stallSign(name, before, after),
      leakSign(name, before, after) ?? bloatSign(name, from!, to!, history),
      riseSign(name, before, after),
    ];
    if (isLong) return faults.filter((sign) => sign !== undefined);

    const ratio = (metric: Metric): number => metricOf(to!.result, metric)! / metricOf(from!.result, metric)!;
    const isPaired = after[0]?.purpose === 'cost';
    const [least, gain] = isPaired
      ? [Math.log1p(history.design.margin), DRIFT.gain]
      : [DRIFT.unpaired / 2, DRIFT.unpaired];
    const ending = after.length >= 3 ? costOf(inParts(after, 3)[2]!) / costOf(inParts(before, 3)[2]!) : NaN;
    const hasIdleCpu = to!.result.limiter === 'round-trips' && from!.result.limiter !== 'round-trips';
    const drift = (metric: Metric, found: number, loss: number, better: number): Sign | undefined =>
      driftSign(contrast.label, metric, found, estimateOf(contrast, metric, history), { loss, better });
    return [
      ...faults,
      ...[from!, to!].map((trial) => coldSign(contrast.label, trial, history)),
      drift('cpu', ratio('cpu'), least, gain) ?? drift('cpu', ending, 1.5 * least, Infinity),
      drift(
        'throughput',
        ratio('throughput'),
        hasIdleCpu ? DRIFT.withIdleCpu : DRIFT.unpaired,
        DRIFT.unpaired,
      ),
    ].filter((sign) => sign !== undefined);
  });
}

/** For an arm that is compared with nothing. */
function levelSigns(arm: string, label: string, isLong: boolean, history: History): Sign[][] {
  const rateOf = ({ result }: TrialRecord): number => metricOf(result, 'throughput') ?? NaN;
  const short = pairedEstimate(history.scored(arm).map(rateOf).map(Math.log));
  const least = { loss: DRIFT.withIdleCpu, better: DRIFT.withIdleCpu };
  return history
    .watched(arm)
    .map((trial) =>
      isLong ? [] : [driftSign(label, 'throughput', rateOf(trial), short, least) ?? []].flat(),
    );
}

function stallSign(
  name: string,
  before: readonly Step[],
  after: readonly Step[],
  longStarts = 1,
): Sign | undefined {
  const worstOf = (steps: readonly Step[]): number[] =>
    steps.map(({ slowestUs }) => slowestUs).sort((a, b) => b - a);
  // The base's very worst steps may be the machine's, and must not hide a stall.
  const limit = Math.max(
    STALL.leastUs,
    STALL.overBase * (worstOf(before)[Math.min(2, before.length - 1)] ?? 0),
  );
  const stallsIn = (steps: readonly Step[]): number =>
    steps.filter(({ slowestUs }, index) => slowestUs > limit && (steps[index - 1]?.slowestUs ?? 0) <= limit)
      .length;
  const [more, worst, usual] = [
    stallsIn(after) - stallsIn(before),
    worstOf(after)[0] ?? 0,
    worstOf(before)[0] ?? 0,
  ];
  if (more <= 0 && worst <= Math.max(limit, STALL.overBase * usual)) return undefined;
  const excess = stallsIn(after) - STALLS.forEachOfBase * stallsIn(before);
  const times = stallsIn(after) === 1 ? 'once' : `${stallsIn(after)} times`;
  return {
    key: 'stall',
    isFault: true,
    isWorse: true,
    isClear: excess >= STALLS.clear,
    isOpen: longStarts > 0 && excess * STALLS.startsForEach >= longStarts,
    starts: STALLS.starts,
    reason: `${name} stalls: ${times} in ${secondsOf(after)} s. Its slowest request took ${time(worst)}, against ${time(usual)}.`,
  };
}

function leakSign(name: string, before: readonly Step[], after: readonly Step[]): Sign | undefined {
  const [growth, usual] = [
    memoryGrowthOf(after),
    (memoryGrowthOf(before) * answersIn(after)) / answersIn(before),
  ];
  const excess = growth - Math.max(0, usual);
  const isSustained = inParts(after, LEAK.parts).every(
    (part) => memoryGrowthOf(part) >= LEAK.leastPart * growth,
  );
  if (!(excess > LEAK.leastBytes && growth > LEAK.overBase * usual && isSustained)) return undefined;
  const kept = (steps: readonly Step[]): string =>
    bytes(Math.max(0, memoryGrowthOf(steps) / answersIn(steps)));
  return {
    key: 'memory',
    isFault: true,
    isWorse: true,
    isClear: excess > LEAK.clearBytes,
    reason: `${name} keeps ${kept(after)} of memory for each request, against ${kept(before)}, and was still growing after ${secondsOf(after)} s.`,
  };
}

/** Only side by side is the ratio of two costs free of the machine's drift. */
function riseSign(name: string, before: readonly Step[], after: readonly Step[]): Sign | undefined {
  if (after[0]?.purpose !== 'cost' || Math.min(before.length, after.length) < RISE.windows) return undefined;
  const [base = [], own = []] = [before, after].map((steps) =>
    inParts(steps, RISE.windows).map((window) => Math.log(costOf(window))),
  );
  const ratios = own.map((cost, window) => cost - base[window]!);
  const { rise, standardError } = trendOf(ratios);
  // Where each request makes the next dearer in both arms, the faster one is further along.
  const allowed =
    Math.max(0, trendOf(base).rise) * Math.max(0, (answersIn(after) / answersIn(before)) ** 2 - 1);
  // A JIT that improves the base once makes a step, which only one half has.
  const isSustained = inParts(ratios, 2).every((half) => trendOf(half).rise >= LEAK.leastPart * rise);
  if (!(rise - allowed > Math.max(RISE.least, RISE.standardErrors * standardError) && isSustained))
    return undefined;
  const reason = `${name} gets dearer as it runs: beside the base, its CPU per request changed by ${percentChange(Math.exp(rise))} in ${secondsOf(after)} s, and was still rising.`;
  return { key: 'rise', isFault: true, isWorse: true, reason };
}

/** In bytes. An arm that answers more may also keep for those requests what the base keeps for each. */
export function allowedMemoryGrowth(base: readonly TrialRecord[], arm: readonly TrialRecord[]): number {
  const answers = (trials: readonly TrialRecord[]): number =>
    mean(trials.map(({ result }) => answersIn(result.series ?? [])));
  const kept = mean(base.map(({ result }) => result.memory?.growthBytesPerRequest ?? 0));
  return BLOAT.leastBytes + (Math.max(0, kept) * Math.max(0, answers(arm) - answers(base)) || 0);
}

/** A cache that has filled by the end is no leak, and short starts see little of it. */
function bloatSign(name: string, from: TrialRecord, to: TrialRecord, { design }: History): Sign | undefined {
  const [before = NaN, after = NaN] = [from, to].map(({ result }) => result.memory?.bytes);
  const margin = design.watch?.figures?.memory ?? Infinity;
  const allowed = Math.max(margin * before, allowedMemoryGrowth([from], [to]));
  if (!(after - before > BLOAT.inLongStart * allowed)) return undefined;
  const reason = `${name} has ${bytes(after)} of memory after ${secondsOf(watchedSteps(to))} s, against ${bytes(before)}.`;
  return { key: 'memory', isFault: true, isWorse: true, reason };
}

/** A busy machine slows some starts. Only a server that was still cold makes every short one dearer than a long one ends. */
function coldSign(label: string, long: TrialRecord, history: History): Sign | undefined {
  const ending = inParts(watchedSteps(long), 3)[2]!;
  const short = history
    .scored(long.arm)
    .map(watchedSteps)
    .filter(({ length }) => length > 0);
  if (ending.length === 0 || short.length < COLD.starts) return undefined;
  if (!(Math.min(...short.map(costOf)) > COLD.ratio * costOf(ending))) return undefined;
  const reason = `${label}: the servers were still warming up in their short starts.`;
  return { key: 'cold', isFault: false, isWorse: true, isClear: true, reason };
}

/** Whether one more short start could have given this figure. */
function driftSign(
  label: string,
  metric: Metric,
  found: number,
  { mean, standardError, degreesOfFreedom, samples }: LogEstimate,
  least: { readonly loss: number; readonly better: number },
): Sign | undefined {
  if (samples < 2) return undefined;
  const loss = (Math.log(found) - mean) * (METRICS[metric].higherIsBetter ? -1 : 1);
  const reach = studentQuantile(0.95, degreesOfFreedom) * standardError * Math.sqrt(samples + 1);
  if (!(loss > Math.max(reach, least.loss) || -loss > Math.max(reach, least.better))) return undefined;
  const gap = percentChange(found / Math.exp(mean));
  const reason = `${label}: under continuous load, ${METRICS[metric].label} differs by ${gap} from the short rounds.`;
  return { key: `${metric} ${loss > 0}`, isFault: false, isWorse: loss > 0, reason };
}

const secondsOf = (steps: readonly Step[]): number => Math.round(sum(steps.map(({ seconds }) => seconds)));
