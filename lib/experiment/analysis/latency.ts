import type { Histogram } from 'hdr-histogram-js';
import { mergeHistograms } from '../../measure/load-tools/merge';
import type { Measurement } from '../../measure/measurement';
import { sum } from '../../common/sum';
import type { TrialRecord } from '../journal/records';
import {
  type Metric,
  metricOf,
  type Percentile,
  PERCENTILES,
  requestsNeededFor,
  SAMPLES_BEYOND_PERCENTILE,
} from '../metrics';
import { median } from '../statistics';
import type { ArmSummary } from './types';

const CURVE_PERCENTILES = [10, 25, 50, 75, 90, 95, 97.5, 99, 99.5, 99.75, 99.9, 99.95, 99.99, 99.999];
const NANOSECONDS_PER_MICROSECOND = 1000;

/** Of all requests of a trial, or of one route. */
export type Latencies = Pick<Measurement, 'requests' | 'latencyUs' | 'histogram'>;

/** The latencies of several trials together. */
export interface PooledLatency {
  readonly requests: number;
  readonly curve: ArmSummary['latencyCurve'];
  /** The percentiles with too few samples beyond them to be sure of. */
  readonly sparse: readonly Percentile[];
  /** Null when the percentile is sparse. */
  at(percentile: Percentile): number | null;
  /** From however few samples there are. */
  estimate(percentile: Percentile): number | null;
}

/** A request's name, or null for all requests. `single` asks for those that were sent one at a time. */
export type Route = string | null | { readonly single: string | null };

export function latenciesOf({ result: { measurement } }: TrialRecord, route: Route): Latencies | undefined {
  const isSingle = typeof route === 'object' && route !== null;
  const name = isSingle ? route.single : route;
  const own = name === null ? measurement : measurement?.routes?.find((each) => each.name === name);
  return (isSingle ? own?.single : own) ?? undefined;
}

/** Of a route, its mean or worst latency. Null unless that has a logarithm. */
export function figureIn(trial: TrialRecord, metric: Metric, route: Route): number | null {
  if (route === null) return metricOf(trial.result, metric);
  return latenciesOf(trial, route)?.latencyUs[metric === 'max' ? 'max' : 'mean'] || null;
}

export function poolLatency(trials: readonly TrialRecord[], route: Route = null): PooledLatency {
  return pool(trials.flatMap((trial) => latenciesOf(trial, route) ?? []));
}

/** Percentiles cannot be averaged: merge the histograms, or without them take the middle trial's figure. */
export function pool(all: readonly Latencies[]): PooledLatency {
  const parts = all.filter(({ requests }) => requests > 0);
  const merged = mergeHistograms(parts.map(({ histogram }) => histogram));
  const samples = merged?.totalCount ?? median(parts.map(({ requests }) => requests));
  const sparse = PERCENTILES.filter((name) => samples < requestsNeededFor(name));
  const estimate = (name: Percentile): number | null =>
    merged ? valueAt(merged, Number(name.slice(1))) : middleFigure(parts, name);
  return {
    requests: sum(parts.map(({ requests }) => requests)),
    get curve() {
      return merged ? curveOf(merged) : [];
    },
    sparse,
    at: (name) => (sparse.includes(name) ? null : estimate(name)),
    estimate,
  };
}

function valueAt(histogram: Histogram, percentile: number): number {
  return histogram.getValueAtPercentile(percentile) / NANOSECONDS_PER_MICROSECOND;
}

function curveOf(histogram: Histogram): PooledLatency['curve'] {
  return CURVE_PERCENTILES.filter(
    (percentile) => Math.round(histogram.totalCount * (1 - percentile / 100)) >= SAMPLES_BEYOND_PERCENTILE,
  ).map((percentile) => ({ percentile, latencyUs: valueAt(histogram, percentile) }));
}

function middleFigure(parts: readonly Latencies[], percentile: Percentile): number | null {
  const figures = parts.flatMap(({ latencyUs }) => latencyUs[percentile] || []);
  return figures.length > 0 ? median(figures) : null;
}
