// The flags of a gate, and the gates that are refused because they could never pass.
import { UsageError } from '../../common/errors';
import {
  type Design,
  isPercentile,
  type MemorySlo,
  type Method,
  requestsNeededFor,
  type RouteSlo,
} from '../../experiment';
import type { Conditions } from '../../experiment/arms';
import type { Workload } from '../../workload';
import { didYouMean } from '../../tuning';
import { ARTICLE_CONNECTIONS } from './conditions';
import type { ExperimentFlags } from './options';

/** Latency is far noisier than throughput. */
const LATENCY_MARGIN = 0.1;
/** A closed loop's tail depends on how the server shares itself among a full queue, and moves for no loss. */
const CLOSED_LOOP_TAIL_MARGIN = 0.5;
/** Requests can move from a route's quick path to its slow one, and leave its percentiles where they were. */
const ROUTE_MEAN_MARGIN = 0.25;

/** Each is noisier than the figure that is judged. A worst latency is one sample, and a heap has its own luck. */
const FIGURE_MARGINS = { throughput: 0.05, cpu: 0.1, max: 1.5, memory: 0.5 };
/** Without `--margin`, a gate whose time is up has to have ruled out only this. */
const LAST_MARGIN = 0.05;

export interface GateFlags extends ExperimentFlags {
  readonly slo?: readonly (RouteSlo | MemorySlo)[];
  readonly serverCpus?: string;
  readonly clientCpus?: string;
}

/** What `--gate` changes in the method. Unless `--metric` names one figure, it watches the others too. */
export function gateMethodOf({
  gate,
  slo = [],
  metric,
  margin,
  rate,
  rounds,
  horizon,
  connections,
  lab,
  serverCpus,
  clientCpus,
}: GateFlags): Partial<Method> {
  if (!gate && slo.length > 0) throw new UsageError('--slo is a limit for the gate. Add --gate.');
  if (!gate) return {};
  if (rounds === 1) {
    throw new UsageError('One round gives no interval, so --gate could never pass. Give --rounds 2 or more.');
  }
  if (horizon === 0)
    throw new UsageError('A gate passes only a server that it has watched. Give --horizon 1s or more.');
  const limits = {
    limits: slo.filter((limit) => 'percentile' in limit),
    memoryLimits: slo.filter((limit) => 'limitBytes' in limit),
    lastMargin: margin === undefined ? LAST_MARGIN : undefined,
  };
  if (metric) return { gate, watch: { margins: {}, ...limits } };
  const widened = (least: number): number => Math.max(least, margin ?? 0);
  const figures = Object.fromEntries(
    Object.entries(FIGURE_MARGINS).map(([name, least]) => [name, widened(least)]),
  );
  const routeMargins = { latency: widened(ROUTE_MEAN_MARGIN), max: figures.max };
  if (rate === undefined) {
    const tail = widened(CLOSED_LOOP_TAIL_MARGIN);
    const margins = { p50: widened(LATENCY_MARGIN), p90: tail, p99: tail, ...routeMargins };
    const mostConnections = connections === undefined ? ARTICLE_CONNECTIONS : undefined;
    const mayUseAllCpus = lab === 'local' && (serverCpus ?? clientCpus) === undefined;
    return { gate, watch: { margins, figures, ...limits, mostConnections, mayUseAllCpus } };
  }
  // At a fixed rate the throughput cannot change, so the gate is about latency. A margin that is given applies
  // to p99. Without one, p99 is too noisy to be shown unchanged in minutes, and only its clear growth fails.
  const allowed = margin ?? LATENCY_MARGIN;
  return {
    gate,
    metric: margin === undefined ? 'p50' : 'p99',
    margin: allowed,
    watch: {
      margins: { p50: allowed, p90: allowed, p99: allowed, ...routeMargins },
      figures,
      ...limits,
      lastMargin: undefined,
    },
  };
}

/** `seconds` is each arm's share of the budget. */
export function checkGateCanPass(
  design: Design,
  spec: Conditions,
  workload: Workload,
  seconds: number,
): void {
  const { rate, durationSeconds } = spec.shape;
  const limits = design.watch?.limits ?? [];
  const shares = limits.map(({ route }) => shareOf(route, spec, workload));
  const { horizonSeconds = 0, stopping } = design;
  if (stopping && stopping.budgetSeconds < 2 * horizonSeconds) {
    throw new UsageError(
      `--gate could never pass within --budget ${stopping.budgetSeconds}s, since it first watches the servers for ${horizonSeconds} s. ` +
        `Give --budget ${2 * horizonSeconds}s or more, or a shorter --horizon.`,
    );
  }
  if (rate === undefined) return;

  const requests = Math.floor(rate * Math.min(seconds, design.rounds * durationSeconds));
  const needs = [
    // An interval takes two samples, each with a request beyond the percentile.
    ...(isPercentile(design.metric)
      ? [{ what: design.metric, count: requestsNeededFor(design.metric, 2) }]
      : []),
    ...limits.map(({ route, percentile }, index) => ({
      what: route ? `the ${percentile} of ${route}` : percentile,
      count: Math.ceil(requestsNeededFor(percentile, 1) / shares[index]!),
    })),
  ];
  const unmet = needs.find(({ count }) => count > requests);
  if (!unmet) return;
  throw new UsageError(
    `--gate could never pass: judging ${unmet.what} takes ${unmet.count} requests, and at --rate ${rate} ` +
      `each side gets at most ${requests}. Raise --rate or ${design.stopping ? '--budget' : '--rounds'}, or choose a lower percentile.`,
  );
}

/** The route's share of the requests. */
function shareOf(
  route: string | undefined,
  { load, shape }: Conditions,
  { name, requests }: Workload,
): number {
  if (route === undefined) return 1;
  if (load !== 'tunelab-load' || shape.path !== undefined || requests.length < 2) {
    throw new UsageError(
      `--slo names ${route}, but only tunelab-load with a mix of requests measures routes apart. Leave the route out.`,
    );
  }
  const request = requests.find((each) => each.name === route);
  if (request) return request.weight / requests.reduce((total, { weight }) => total + weight, 0);
  const names = requests.map((each) => each.name);
  throw new UsageError(
    `--slo: ${name} has no route "${route}". ${didYouMean(route, names)} It has ${names.join(', ')}.`,
  );
}
