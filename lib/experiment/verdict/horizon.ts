// What only a long start shows: faults, and a cost or a rate that short starts got wrong.
import { costOf, inParts, type Step } from '../../measure/recording';
import { percentChange } from '../analysis/sentences';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { RoundKind, TrialRecord } from '../journal/records';
import { type Metric, metricOf, METRICS } from '../metrics';
import { type LogEstimate, pairedEstimate, studentQuantile, variance } from '../statistics';
import { bloatSign, leakSign, riseOf, riseSign, type Sign, stallSign, watchedSteps } from './faults';
import { busyCpusEstimate, completeRounds, estimateOf } from './pairs';

/** The least gaps from the short starts that matter. One long turn is as noisy as the machine. */
const DRIFT = {
  gain: Math.log(1.05),
  unpaired: Math.log(1.2),
  withIdleCpu: Math.log(1.08),
  busyCpus: Math.log(1.05),
  shareOfChange: 0.1,
};

/** The standard deviation of a ratio. The luck of a start and the machine's noise give half of this. */
const LUMPS = { spread: 0.06, starts: 3 };
const COLD = { ratio: 1.5, starts: 3 };

export interface LongRun {
  /** Those that are confirmed. */
  readonly faults: readonly string[];
  /** What points to a loss, and has yet to be confirmed or sized. */
  readonly doubts: readonly string[];
  /** The kind of round that would settle what is open. */
  readonly next?: RoundKind;
  /** How much longer further long starts warm up, to see whether a growth goes on past the first horizon. */
  readonly laterBySeconds?: number;
}

export function longRunOf(phase: Phase, history: History): LongRun {
  const isLong = history.isLong(phase.name);
  const starts =
    phase.contrasts.length > 0
      ? phase.contrasts.map((contrast) => signsOf(contrast, isLong, history))
      : phase.arms.map(({ id, label }) => levelSigns(id, label, isLong, history));
  const stalls = phase.contrasts.flatMap((contrast) => allStalls(contrast, history) ?? []);
  const faults = stalls.flatMap(({ isClear, reason }) => (isClear ? reason : []));
  if (faults.length > 0) return { faults, doubts: [] };
  const doubts = stalls.flatMap(({ isOpen, reason }) => (isOpen ? reason : []));
  const hasOpenStalls = doubts.length > 0;
  const wanted = new Set<RoundKind>(hasOpenStalls ? ['horizon'] : []);
  for (const rounds of starts) {
    for (const key of new Set(rounds.flat().map((sign) => sign.key))) {
      const seen = rounds.flat().filter((sign) => sign.key === key);
      const { isFault, isWorse, reason, starts: needed = 2 } = seen[0]!;
      const isConfirmed =
        seen.some(({ isClear }) => isClear) || (seen.length >= needed && 2 * seen.length >= rounds.length);
      if (isConfirmed && isFault) faults.push(reason);
      else if (isConfirmed || rounds.length === seen.length) {
        wanted.add(isConfirmed ? 'long' : 'horizon');
        if (isWorse && !(key === 'stall' && hasOpenStalls)) doubts.push(reason);
      }
    }
  }
  if (phase.arms.some(({ id }) => history.watched(id).at(-1)?.result.pace?.endedCold))
    doubts.push('The servers were still warming up when time ran out. Give a longer --warmup and --budget.');
  // A horizon that the lab spoiled has shown nothing.
  const isLacking =
    phase.horizonSeconds &&
    starts.every((rounds) => rounds.length === 0) &&
    history.rounds(phase.name).filter(({ kind }) => kind !== 'short').length < 2;
  return {
    faults,
    doubts,
    next: wanted.has('long') ? 'long' : wanted.size > 0 || isLacking ? 'horizon' : undefined,
    laterBySeconds: starts.flat(2).some(({ mayLevelOff }) => mayLevelOff) ? phase.horizonSeconds : undefined,
  };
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
  const rounds = completeRounds(contrast, (arm) => history.watched(arm));
  const short = completeRounds(contrast, (arm) => history.scored(arm));
  const [base = [], own = []] = [0, 1].map((side) =>
    rounds.map((trials) => riseOf(watchedSteps(trials[side]!))),
  );
  return rounds.map(([from, to]) => {
    const [before, after] = [watchedSteps(from!), watchedSteps(to!)];
    const faults = [
      stallSign(name, before, after),
      leakSign(name, before, after) ?? bloatSign(name, from!, to!, history),
      riseSign(name, before, after, { base, own }),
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
    const busyGap = busyCpusEstimate([[from!, to!]]).mean - busyCpusEstimate(short).mean;
    // What is left to move the rate is the machine's speed, which changes between the two long turns.
    const isAsBusy = isPaired && from!.result.pace?.isCpuBound && Math.abs(busyGap) < DRIFT.busyCpus;
    const leastRateLoss = hasIdleCpu ? DRIFT.withIdleCpu : DRIFT.unpaired;
    return [
      ...faults,
      ...[from!, to!].map((trial) => coldSign(contrast.label, trial, history)),
      isPaired ? lumpSign(contrast.label, [before, after], short) : undefined,
      drift('cpu', ratio('cpu'), least, gain) ?? drift('cpu', ending, 1.5 * least, Infinity),
      isAsBusy ? undefined : drift('throughput', ratio('throughput'), leastRateLoss, DRIFT.unpaired),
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

/** Short starts disagree, and so do equally short parts of a long one, as with a rare collection. Only long ones hold several. */
function lumpSign(label: string, long: readonly Step[][], short: readonly TrialRecord[][]): Sign | undefined {
  if (short.length < LUMPS.starts) return undefined;
  const starts = short.map((trials) => trials.map(watchedSteps));
  const count = Math.floor(long[0]!.length / Math.max(1, starts[0]![0]!.length));
  const [before = [], after = []] = long.map((steps) => inParts(steps, count));
  const isSpread = (pairs: readonly Step[][][]): boolean =>
    Math.sqrt(variance(pairs.map(([from, to]) => Math.log(costOf(to!) / costOf(from!))))) > LUMPS.spread;
  if (!isSpread(starts) || !isSpread(before.map((part, at) => [part, after[at]!]))) return undefined;
  const reason = `${label}: CPU time comes in lumps that short starts catch or miss.`;
  return { key: 'lumps', isFault: false, isWorse: false, isClear: true, reason };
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
  const luck = studentQuantile(0.95, degreesOfFreedom) * standardError * Math.sqrt(samples + 1);
  const reach = Math.max(luck, DRIFT.shareOfChange * Math.abs(mean));
  if (!(loss > Math.max(reach, least.loss) || -loss > Math.max(reach, least.better))) return undefined;
  const gap = percentChange(found / Math.exp(mean));
  const reason = `${label}: under continuous load, ${METRICS[metric].label} differs by ${gap} from the short rounds.`;
  return { key: `${metric} ${loss > 0}`, isFault: false, isWorse: loss > 0, reason };
}
