// What makes a server unfit under continuous load: stalls, a slow tail, too much memory, and CPU time that no request needs.
import { sum } from '../../common/sum';
import { LEAST_STALL_US, pausedSteps } from '../../measure/pauses';
import { answersIn, type Step } from '../../measure/recording';
import { bytes, percentage, time } from '../analysis/sentences';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { mean, median } from '../statistics';

/** A busy machine holds up both arms at once. */
export const STALL = { leastUs: LEAST_STALL_US, overBase: 2.5 };
/**
 * Twins that stall at random have the first six on one given side in one run of 64. Rare stalls miss some long
 * starts, so the watch goes on while there are several, and one for every two.
 */
const STALLS = { clear: 6, forEachOfBase: 3, starts: 3, startsForEach: 2, overOwnUsual: 1.5 };
/** A faster server's heap is some tens of megabytes larger. A long start's has more time to differ by luck. */
export const BLOAT = { leastBytes: 5e7, inLongStart: 2 };
/** A second. A process that has just forked counts twice for less than that. */
const PEAK_STEPS = 4;
/**
 * Quantiles of the steps' slowest requests. What is rare is held against something rarer still in the base, whose own
 * pauses may just miss the quantile.
 */
const TAILS = [
  { own: 0.5, base: 0.5, leastUs: 20_000, often: 'most' },
  { own: 0.95, base: 0.98, leastUs: 50_000, often: 'one in twenty' },
];
/** A closed loop has few requests in a pause. Users go on arriving, so pauses for 1% of the time set their p99. */
const PAUSES = [
  { leastUs: 25_000, share: 0.01 },
  { leastUs: 50_000, share: 0.005 },
];
const LEAST_PAUSES = 3;
/** How far the lengths of one silence may differ between the arms. */
const SHARED_SILENCE = 0.2;
/** A loop that polls takes at least this much of a CPU, even of one that other programs want. */
const SPINNING_CPUS = 0.3;

/** Something that one long start showed of one contrast. */
export interface Sign {
  /** Equal for the same thing seen in another start. */
  readonly key: string;
  readonly isFault: boolean;
  /** It needs no second look. */
  readonly isClear?: boolean;
  /** Otherwise, how many long starts must show it. Default: 2. */
  readonly starts?: number;
  /** It does not count yet, and cannot be dismissed. */
  readonly isOpen?: boolean;
  /** It is a growth that only a longer start can settle. */
  readonly needsLongLook?: boolean;
  /** Even that start could not settle it. */
  readonly isBeyondHorizon?: boolean;
  /** It may be a loss, or hide one. */
  readonly isWorse: boolean;
  readonly reason: string;
}

/** The steps of the arm's longest unbroken load. */
export function watchedSteps({ result: { series = [] } }: TrialRecord): Step[] {
  const together = series.filter(({ purpose }) => purpose === 'cost');
  return together.length > 0 ? together : series.filter(({ purpose }) => purpose === 'timed');
}

export function stallSign(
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
  // A rare slow request of the base must not hide that now all the others wait for it.
  const pausesCount = STALL.overBase * median(worstOf(before).filter(Boolean)) < STALL.leastUs;
  const [had = 0, has = 0] = [before, after].map((steps) => {
    const paused = pausesCount ? pausedSteps(steps) : [];
    // A route that is always about as slow as the limit crosses it again and again.
    const least = Math.max(limit, STALLS.overOwnUsual * median(worstOf(steps)));
    const stalled = steps.map(({ slowestUs }, at) => slowestUs > least || paused[at]);
    return stalled.filter((isStalled, at) => isStalled && !stalled[at - 1]).length;
  });
  const [worst = 0, usual = 0] = [after, before].map((steps) => worstOf(steps)[0]);
  if (has <= had && worst <= Math.max(limit, STALL.overBase * usual)) return undefined;
  const excess = has - STALLS.forEachOfBase * had;
  const times = has === 1 ? 'once' : `${has} times`;
  const harm =
    worst > limit
      ? `Its slowest request took ${time(worst)}, against ${time(usual)}.`
      : `It then answers almost nothing, for up to ${time(worst)}.`;
  return {
    key: 'stall',
    isFault: true,
    isWorse: true,
    isClear: excess >= STALLS.clear,
    isOpen: longStarts > 0 && excess > 1 && excess * STALLS.startsForEach >= longStarts,
    starts: STALLS.starts,
    reason: `${name} stalls: ${times} in ${secondsOf(after)} s. ${harm}`,
  };
}

/** Beside a route that is always slow, the slowest request of each step shows no stall of another. */
export function routeStallSigns(name: string, from: TrialRecord, to: TrialRecord): Sign[] {
  const hiddenUnder = STALL.overBase * median(watchedSteps(from).map(({ slowestUs }) => slowestUs));
  return (to.result.measurement?.routes ?? []).flatMap(({ name: route, untimedSlowestUs: slowest = [] }) => {
    const base = from.result.measurement?.routes?.find((each) => each.name === route);
    const usual = Math.max(base?.untimedSlowestUs?.[0] ?? NaN, base?.latencyUs.max ?? 0);
    const [worst = 0, , third = 0] = slowest;
    if (!(third > Math.max(STALL.leastUs, STALL.overBase * usual) && third < hiddenUnder)) return [];
    const reason = `${name} stalls at ${route}: its slowest request took ${time(worst)}, against ${time(usual)}.`;
    return { key: `stall ${route}`, isFault: true, isWorse: true, starts: STALLS.starts, reason };
  });
}

/** Requests that are too few for p99, and too quick for a stall, but keep coming. */
export function tailSign(
  name: string,
  from: TrialRecord,
  to: TrialRecord,
  { design }: History,
): Sign | undefined {
  const worstAt = (quantile: number, trial: TrialRecord): number => {
    const sorted = watchedSteps(trial)
      .map(({ slowestUs }) => slowestUs)
      .sort((a, b) => a - b);
    return sorted[Math.floor(quantile * (sorted.length - 1))] ?? NaN;
  };
  for (const { own, base, leastUs, often } of TAILS) {
    const [before, after] = [worstAt(base, from), worstAt(own, to)];
    const allowed = Math.max(leastUs, (design.watch?.figures?.max ?? Infinity) * before);
    const reason = `${name} has a slower tail: in ${often} quarter seconds a request takes ${time(after)}, against ${time(before)}.`;
    if (before > 0 && after - before > allowed) return { key: 'tail', isFault: true, isWorse: true, reason };
  }
  return undefined;
}

/** Moments without any answer that are too brief for a stall, or that a slow route hides. */
export function pauseSign(
  name: string,
  from: TrialRecord,
  to: TrialRecord,
  { design }: History,
): Sign | undefined {
  const [before = [], after = []] = [from, to].map(watchedSteps);
  const [had, has] = [ownSilences(before, after), ownSilences(after, before)];
  // The base's very longest may be the machine's. Answers that always come in batches are no pause.
  const usual = Math.max(had[LEAST_PAUSES - 1] ?? 0, median(has));
  const allowed = Math.max(
    usual * (1 + (design.watch?.figures?.max ?? Infinity)),
    from.result.measurement?.latencyUs.p90 ?? 0,
  );
  // At the base's rate, a faster server would collect its garbage that much less often.
  const speedUp = Math.max(1, answersIn(after) / answersIn(before));
  for (const { leastUs, share } of PAUSES) {
    const [others = [], own = []] = [had, has].map((all) =>
      all.filter((us) => us > Math.max(leastUs, allowed)),
    );
    const reason = `${name} pauses: ${own.length} times in ${secondsOf(after)} s it answered nothing for about ${time(median(own))}, against ${time(usual)}.`;
    if (own.length >= LEAST_PAUSES && (sum(own) - sum(others)) / 1e6 / secondsOf(after) / speedUp > share)
      return { key: 'pauses', isFault: true, isWorse: true, reason };
  }
  return undefined;
}

/** The longest first. Side by side, a silence of both arms at once is the machine's, and counts as a usual one. */
function ownSilences(steps: readonly Step[], others: readonly Step[]): number[] {
  const usual = median(steps.map(({ silenceUs = 0 }) => silenceUs));
  return steps
    .map(({ purpose, silenceUs = 0 }, at) => {
      const isShared =
        purpose === 'cost' && Math.abs((others[at]?.silenceUs ?? 0) / silenceUs - 1) < SHARED_SILENCE;
      return isShared ? Math.min(usual, silenceUs) : silenceUs;
    })
    .sort((a, b) => b - a);
}

/** In bytes. An arm that answers more may also keep for those requests what the base keeps for each. */
export function allowedMemoryGrowth(base: readonly TrialRecord[], arm: readonly TrialRecord[]): number {
  const answers = (trials: readonly TrialRecord[]): number =>
    mean(trials.map(({ result }) => answersIn(result.series ?? [])));
  const kept = mean(base.map(({ result }) => result.memory?.growthBytesPerRequest ?? 0));
  return BLOAT.leastBytes + (Math.max(0, kept) * Math.max(0, answers(arm) - answers(base)) || 0);
}

function peakMemoryOf(trial: TrialRecord): number {
  const levels = watchedSteps(trial).map(({ memoryBytes }) => memoryBytes);
  const held = levels.slice(PEAK_STEPS - 1).map((_, at) => Math.min(...levels.slice(at, at + PEAK_STEPS)));
  return Math.max(trial.result.memory?.bytes ?? NaN, ...held);
}

/** Short starts see little of a cache that fills slowly, or of a job that now and then reads much into memory. */
export function bloatSign(
  name: string,
  from: TrialRecord,
  to: TrialRecord,
  { design }: History,
): Sign | undefined {
  const [before = NaN, after = NaN] = [from, to].map(peakMemoryOf);
  const margin = design.watch?.figures?.memory ?? Infinity;
  const allowed = Math.max(margin * before, allowedMemoryGrowth([from], [to]));
  if (!(after - before > BLOAT.inLongStart * allowed)) return undefined;
  const reason = `${name} reaches ${bytes(after)} of memory within ${secondsOf(watchedSteps(to))} s, against ${bytes(before)}.`;
  return { key: 'memory', isFault: true, isWorse: true, reason };
}

/** Under full load a server that spins has no time to, and so looks no dearer. */
export function spinSign(
  name: string,
  from: TrialRecord,
  to: TrialRecord,
  { design }: History,
): Sign | undefined {
  const [before = NaN, after = NaN] = [from, to].map(({ result }) => result.idleCpus);
  if (!(design.watch?.figures && after - before > SPINNING_CPUS)) return undefined;
  const [was, is] = [before, after].map((cpus) => percentage(Number(cpus.toFixed(2))));
  const reason = `${name} uses ${is} of a CPU while it has no requests, against ${was}.`;
  return { key: 'spin', isFault: true, isWorse: true, isClear: true, reason };
}

export const secondsOf = (steps: readonly Step[]): number =>
  Math.round(sum(steps.map(({ seconds }) => seconds)));
