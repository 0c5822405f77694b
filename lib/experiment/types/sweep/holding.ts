import { valuesOf } from '../../analysis/arms';
import { poolLatency } from '../../analysis/latency';
import type { SweepPoint } from '../../analysis/types';
import type { Slo } from '../../design';
import type { History } from '../../history';
import type { TrialRecord } from '../../journal/records';
import { type Percentile, requestsNeededFor } from '../../metrics';
import { median } from '../../statistics';

/** A rate is served when at least this share of it is answered. */
const SERVED_SHARE = 0.97;

type Holding = Pick<SweepPoint, 'holds' | 'medianLatencyUs'>;

/** A rate holds if the server never failed at it, and half of the rounds or more served it within the target. */
export function judgeRate(arm: string, rate: number, slo: Slo | undefined, history: History): Holding {
  const trials = history.scored(arm);
  const rounds = new Set(history.attempts(arm).flatMap((trial) => (trial.scored ? trial.round : []))).size;
  const rates = valuesOf(trials, 'throughput');
  const isWithin = (latencyUs: number | null): boolean => !slo || (latencyUs ?? Infinity) <= slo.limitUs;
  const pooled = (): number | null => (slo ? poolLatency(trials).at(slo.percentile) : null);

  // The first release recorded no method. It pooled the rounds and needed all of them, and its figures stand.
  if (history.attempts(arm).every(({ result }) => !result.method)) {
    return { holds: trials.length === rounds && median(rates) >= SERVED_SHARE * rate && isWithin(pooled()) };
  }
  // A round without a valid trial counts as a miss, since overload is the usual cause.
  const middle = (bestFirst: readonly number[]): number | undefined => bestFirst[Math.ceil(rounds / 2) - 1];
  const isServed = (middle(rates.sort((a, b) => b - a)) ?? 0) >= SERVED_SHARE * rate;
  const latencyUs = slo && middle(latenciesOf(trials, slo.percentile));
  const holds = history.failures(arm).length === 0 && isServed && isWithin(latencyUs ?? pooled());
  return latencyUs === undefined ? { holds } : { holds, medianLatencyUs: latencyUs };
}

/** Each round's own, from the lowest; none if any round is too short to have one. */
function latenciesOf(trials: readonly TrialRecord[], percentile: Percentile): number[] {
  const figures = trials.flatMap(({ result: { measurement } }) =>
    measurement && measurement.requests >= requestsNeededFor(percentile, 1)
      ? (measurement.latencyUs[percentile] ?? [])
      : [],
  );
  return figures.length === trials.length ? figures.sort((a, b) => a - b) : [];
}
