// Turns trials into independent samples of a contrast.
import { sum } from '../../common/sum';
import { joinSteps } from '../../measure/recording';
import type { Contrast } from '../design';
import { type History, sampleOf } from '../history';
import type { TrialRecord } from '../journal/records';
import { isPercentile, type Metric, type Percentile, requestsNeededFor } from '../metrics';
import { geometricMean, type LogEstimate, mean, pairedEstimate, welchEstimate } from '../statistics';
import { figureIn, type Latencies, latenciesOf, pool, type Route } from '../analysis/latency';

/** Merging histograms is slow, and an experiment that may stop early asks again after every round. */
const pooledFigures = new WeakMap<Latencies, Map<string, number>>();

/**
 * Each round or pass is a sample or, where both arms ran on several copies of a machine, each host is.
 * Only a latency can be of one route.
 */
export function estimateOf(
  contrast: Contrast,
  metric: Metric,
  history: History,
  route: Route = null,
  trialsOf = (arm: string): TrialRecord[] => history.scored(arm),
): LogEstimate {
  const samplesOf = (passes: readonly TrialRecord[][]): number[][] => {
    const samples = independent(passes);
    const levelOf = (trials: TrialRecord[]): number =>
      geometricMean(trials.map((trial) => figureIn(trial, metric, route) ?? NaN));
    return isPercentile(metric)
      ? percentileSamples(samples, metric, route)
      : samples.map((sides) => sides.map(levelOf));
  };
  const [from = [], to = []] = [contrast.from, contrast.to].map((arm) => byHost(trialsOf(arm)));
  const rounds = completeRounds(contrast, trialsOf);
  if (from.length < 2 || to.length < 2) return pairedEstimate(logRatiosOf(samplesOf(rounds)));

  const hosts = from.map(([first]) => first?.host);
  if (to.some(([first]) => hosts.includes(first?.host))) {
    const on = (host?: string): TrialRecord[][] =>
      rounds.filter((trials) => trials.every((trial) => trial.host === host));
    return pairedEstimate(
      hosts.map((host) => mean(logRatiosOf(samplesOf(on(host))))).filter(Number.isFinite),
    );
  }
  const levelsOf = (side: readonly TrialRecord[][]): number[] =>
    side
      .map((trials) => geometricMean(samplesOf(trials.map((trial) => [trial])).flat()))
      .filter(Number.isFinite);
  return welchEstimate(levelsOf(from), levelsOf(to));
}

/**
 * The CPUs that each arm kept busy while it was timed. A rate is that over the CPU per request, and where CPUs
 * limit the rate, the machine's speed moves only the latter.
 */
export function busyCpusEstimate(rounds: readonly TrialRecord[][]): LogEstimate {
  return pairedEstimate(logRatiosOf(rounds.map((trials) => trials.map(busyCpusOf))));
}

export function busyCpusOf({ result: { series = [] } }: Pick<TrialRecord, 'result'>): number {
  const { cpuSeconds, seconds } = joinSteps(series.filter(({ purpose }) => purpose === 'timed'));
  return cpuSeconds / seconds;
}

/** For each sample, each side's trials. Passes in different boots share the luck of those, and so make one. */
function independent(passes: readonly TrialRecord[][]): TrialRecord[][][] {
  const samples = new Map<string, TrialRecord[][]>();
  for (const trials of passes) {
    const isOneBoot = trials.every(({ result }) => result.bootId === trials[0]!.result.bootId);
    const key = isOneBoot ? sampleOf(trials[0]!) : `${trials[0]!.round}`;
    samples.set(
      key,
      trials.map((trial, side) => [...(samples.get(key)?.[side] ?? []), trial]),
    );
  }
  return [...samples.values()];
}

export function byHost(trials: readonly TrialRecord[]): TrialRecord[][] {
  return [...new Set(trials.map(({ host }) => host))].map((host) =>
    trials.filter((trial) => trial.host === host),
  );
}

function logRatiosOf(samples: readonly number[][]): number[] {
  const logRatios = samples.map((values) => {
    const [from = NaN, to = NaN, ...parts] = values.map(Math.log);
    return to - from - sum(parts.map((part) => part - from));
  });
  return logRatios.filter(Number.isFinite);
}

/** For each round or pass, the trials of `from`, `to` and the parts. */
export function completeRounds(
  { from, to, parts = [] }: Contrast,
  trialsOf: (arm: string) => TrialRecord[],
): TrialRecord[][] {
  const others = [to, ...parts].map((arm) => new Map(trialsOf(arm).map((trial) => [sampleOf(trial), trial])));
  return trialsOf(from)
    .map((trial) => [trial, ...others.map((byRound) => byRound.get(sampleOf(trial)))])
    .filter((trials) => trials.every((trial) => trial !== undefined));
}

/** Rounds are pooled, in order, until every arm has a request beyond the percentile. */
function percentileSamples(
  rounds: readonly TrialRecord[][][],
  percentile: Percentile,
  route: Route,
): number[][] {
  const needed = requestsNeededFor(percentile, 1);
  const samples: number[][] = [];
  let sides: Latencies[][] = [];
  for (const trials of rounds) {
    sides = trials.map((own, side) =>
      (sides[side] ?? []).concat(own.flatMap((trial) => latenciesOf(trial, route) ?? [])),
    );
    if (sides.some((parts) => sum(parts.map(({ requests }) => requests)) < needed)) continue;
    samples.push(sides.map((parts) => figureOf(parts, percentile)));
    sides = [];
  }
  return samples;
}

function figureOf(parts: readonly Latencies[], percentile: Percentile): number {
  const last = parts.at(-1)!;
  if (parts.length === 1) return last.latencyUs[percentile] ?? NaN;
  const known = pooledFigures.get(last) ?? new Map<string, number>();
  const key = `${percentile} of ${parts.map(({ requests }) => requests).join()}`;
  const figure = known.get(key) ?? pool(parts).estimate(percentile) ?? NaN;
  pooledFigures.set(last, known.set(key, figure));
  return figure;
}
