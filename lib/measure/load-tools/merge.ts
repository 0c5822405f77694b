import { decodeFromCompressedBase64, encodeIntoCompressedBase64, type Histogram } from 'hdr-histogram-js';
import { messageOf, UsageError } from '../../common/errors';
import { sum } from '../../common/sum';
import type {
  Answers,
  ErrorCounts,
  Latencies,
  Measurement,
  OpenLoop,
  RouteMeasurement,
  StatusCounts,
} from '../measurement';

/** The values, if every client reported one. */
function ofAll<T>(values: readonly (T | null | undefined)[]): T[] | undefined {
  return values.every((value) => value !== null && value !== undefined) ? (values as T[]) : undefined;
}

function total(values: readonly (number | undefined)[]): number | undefined {
  const known = ofAll(values);
  return known && sum(known);
}

function worst(values: readonly (number | null)[]): number | null {
  const known = ofAll(values);
  return known ? Math.max(...known) : null;
}

/** Undefined unless every part has one. */
export function mergeHistograms(encoded: readonly (string | undefined)[]): Histogram | undefined {
  let merged: Histogram | undefined;
  for (const text of ofAll(encoded) ?? []) {
    if (merged) merged.add(decode(text));
    else merged = Object.assign(decode(text), { autoResize: true });
  }
  return merged;
}

function decode(histogram: string): Histogram {
  try {
    return decodeFromCompressedBase64(histogram, 64);
  } catch (error) {
    throw new UsageError(
      `The histogram that starts ${histogram.slice(0, 24)} is damaged: ${messageOf(error)}.`,
    );
  }
}

function weightedMean(values: readonly (number | null | undefined)[], weights: number[]): number | undefined {
  const known = sum(weights) > 0 ? ofAll(values) : undefined;
  return known && sum(known.map((value, part) => value * weights[part]!)) / sum(weights);
}

/** Percentiles cannot be averaged, so without a histogram they are unknown. */
function mergeLatencies(parts: readonly Latencies[], weights: number[], histogram?: Histogram): Latencies {
  const max = worst(parts.map((part) => part.max));
  const percentile = (rank: number): number | null =>
    histogram?.totalCount ? Math.min(histogram.getValueAtPercentile(rank) / 1000, max ?? Infinity) : null;
  return {
    mean:
      weightedMean(
        parts.map((part) => part.mean),
        weights,
      ) ?? null,
    max,
    p50: percentile(50),
    p90: percentile(90),
    p99: percentile(99),
    'p99.99': percentile(99.99),
  };
}

function mergeErrors(parts: readonly ErrorCounts[]): ErrorCounts {
  const count = (kind: keyof ErrorCounts): number => sum(parts.map((part) => part[kind] ?? 0));
  return {
    connect: count('connect'),
    read: count('read'),
    write: count('write'),
    timeout: count('timeout'),
    status: count('status'),
    body: total(parts.map((part) => part.body)),
  };
}

function mergeStatuses(parts: readonly StatusCounts[]): StatusCounts {
  const statuses = new Set(parts.flatMap((part) => Object.keys(part)));
  return Object.fromEntries(
    [...statuses].map((status) => [status, sum(parts.map((part) => part[status] ?? 0))]),
  );
}

/** Only the first client sends single requests. */
function mergeAnswers(parts: readonly Answers[]): Answers {
  const statuses = ofAll(parts.map((part) => part.statuses));
  return {
    statuses: statuses && mergeStatuses(statuses),
    bodies: ofAll(parts.map((part) => part.bodies))?.flat(),
  };
}

function mergeRoute(parts: readonly RouteMeasurement[]): RouteMeasurement {
  const weights = parts.map((part) => part.requests);
  const histogram = mergeHistograms(parts.map((part) => part.histogram))!;
  return {
    ...parts[0]!,
    ...mergeAnswers(parts),
    requests: sum(weights),
    requestsPerSecond: sum(parts.map((part) => part.requestsPerSecond)),
    latencyUs: mergeLatencies(
      parts.map((part) => part.latencyUs),
      weights,
      histogram,
    ),
    firstByteUs: weightedMean(
      parts.map((part) => part.firstByteUs),
      weights,
    ),
    errors: mergeErrors(parts.map((part) => part.errors)),
    unexpectedStatuses: mergeStatuses(parts.map((part) => part.unexpectedStatuses)),
    untimedSlowestUs: ofAll(parts.map((part) => part.untimedSlowestUs))
      ?.flat()
      .sort((a, b) => b - a)
      .slice(0, 3),
    histogram: encodeIntoCompressedBase64(histogram),
  };
}

/** The lag is the latest client's: one generator behind its schedule spoils the run. */
function mergeOpenLoops(parts: readonly OpenLoop[], weights: number[]): OpenLoop {
  const histogram = mergeHistograms(parts.map((part) => part.serviceHistogram));
  const services = parts.map((part) => part.serviceLatencyUs);
  return {
    offeredRate: sum(parts.map((part) => part.offeredRate)),
    lagUs: parts.map((part) => part.lagUs).reduce((a, b) => ((b.p99 ?? 0) > (a.p99 ?? 0) ? b : a)),
    serviceLatencyUs: mergeLatencies(services, weights, histogram),
    serviceHistogram: histogram && encodeIntoCompressedBase64(histogram),
  };
}

function mergeSeries(parts: readonly (readonly number[])[]): number[] {
  const length = Math.min(...parts.map((part) => part.length));
  return Array.from({ length }, (_, second) => sum(parts.map((part) => part[second]!)));
}

/** What several clients measured at the same time, as one measurement. */
export function mergeMeasurements(parts: readonly Measurement[]): Measurement {
  const [first] = parts;
  if (!first) throw new Error('There are no measurements to merge.');
  if (parts.length === 1) return first;
  const each = <K extends keyof Measurement>(key: K): Measurement[K][] => parts.map((part) => part[key]);
  const weights = each('requests');
  const histogram = mergeHistograms(each('histogram'));
  const series = ofAll(each('series'));
  const openLoops = ofAll(each('openLoop'));
  const statuses = ofAll(each('unexpectedStatuses'));
  const routes = ofAll(each('routes'));
  return {
    ...first,
    ...mergeAnswers(parts),
    requests: sum(weights),
    requestsPerSecond: sum(each('requestsPerSecond')),
    latencyUs: mergeLatencies(each('latencyUs'), weights, histogram),
    firstByteUs: weightedMean(each('firstByteUs'), weights),
    errors: mergeErrors(each('errors')),
    valid: each('valid').every(Boolean),
    problems: parts.flatMap((part, index) => part.problems.map((text) => `client ${index + 1}: ${text}`)),
    flowFailure: each('flowFailure').find(Boolean),
    connections: total(each('connections')),
    threads: total(each('threads')),
    histogram: histogram && encodeIntoCompressedBase64(histogram),
    series: series && mergeSeries(series),
    openLoop: openLoops && mergeOpenLoops(openLoops, weights),
    unexpectedStatuses: statuses && mergeStatuses(statuses),
    routes: routes?.[0]?.map((_, index) => mergeRoute(routes.map((mix) => mix[index]!))),
    warmupRequests: total(each('warmupRequests')),
    bytesRead: total(each('bytesRead')),
    reconnects: total(each('reconnects')),
    cpuSeconds: total(each('cpuSeconds')),
  };
}
