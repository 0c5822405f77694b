// Turns trials into independent samples of a contrast: one log ratio for each round.
import { sum } from '../../sum';
import type { Contrast } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { isPercentile, type Metric, metricOf, type Percentile, requestsNeededFor } from '../metrics';
import { type LogEstimate, pairedEstimate } from '../statistics';
import { type Latencies, latenciesOf, pool } from './latency';

/** Merging histograms is slow, and an experiment that may stop early asks again after every round. */
const pooledFigures = new WeakMap<Latencies, Map<string, number>>();

/** From each round in which every arm concerned has a figure. Only a percentile can be of one route. */
export function estimateOf(
  contrast: Contrast,
  metric: Metric,
  history: History,
  route: string | null = null,
): LogEstimate {
  const rounds = completeRounds(contrast, history);
  const samples = isPercentile(metric)
    ? percentileSamples(rounds, metric, route)
    : rounds.map((trials) => trials.map(({ result }) => metricOf(result, metric) ?? NaN));
  const logRatios = samples.map(([from = NaN, to = NaN, ...parts]) => {
    const gain = (value: number): number => Math.log(value) - Math.log(from);
    return gain(to) - sum(parts.map(gain));
  });
  return pairedEstimate(logRatios.filter(Number.isFinite));
}

/** For each round, the trials of `from`, `to` and the parts. */
function completeRounds({ from, to, parts = [] }: Contrast, history: History): TrialRecord[][] {
  const others = [to, ...parts].map(
    (arm) => new Map(history.scored(arm).map((trial) => [trial.round, trial])),
  );
  return history
    .scored(from)
    .map((trial) => [trial, ...others.map((byRound) => byRound.get(trial.round))])
    .filter((trials) => trials.every((trial) => trial !== undefined));
}

/** Rounds are pooled, in order, until every arm has a request beyond the percentile. */
function percentileSamples(
  rounds: readonly TrialRecord[][],
  percentile: Percentile,
  route: string | null,
): number[][] {
  const needed = requestsNeededFor(percentile, 1);
  const samples: number[][] = [];
  let sides: Latencies[][] = [];
  for (const trials of rounds) {
    sides = trials.map((trial, side) => (sides[side] ?? []).concat(latenciesOf(trial, route) ?? []));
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
