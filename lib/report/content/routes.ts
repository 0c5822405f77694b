import type { Analysis, ArmSummary, Percentile, RouteComparison, RouteSummary } from '../../experiment';
import { change, count, significant } from '../format';
import { latencyCell, sparseLegend, VERDICT_TONES } from './figures';
import { originOf } from './provenance';
import { type Cell, columnsOf, type Section } from './section';

interface Row {
  readonly arm: ArmSummary;
  readonly route: RouteSummary;
  /** Of the latencies that a gate watched, the one that did worst. */
  readonly judged?: RouteComparison;
}

const SHOWN: readonly Percentile[] = ['p50', 'p90', 'p99'];
const WORST_FIRST = ['worse', 'better', 'inconclusive', 'same', 'invalid'];

/** A row for each request of a mix in each arm. Routes that got worse or had errors come first. */
export function routesSection(analysis: Analysis, arms: readonly ArmSummary[]): Section {
  const all = arms
    .filter(({ sameAs }) => !sameAs)
    .flatMap((arm) =>
      (arm.routes ?? []).map((route): Row => ({ arm, route, judged: judgedOf(analysis, arm, route) })),
    );
  const troubled = all.filter(({ route, judged }) => route.errors > 0 || judged?.verdict === 'worse');
  const names = [...new Set([...troubled, ...all].map(({ route }) => route.name))];
  const rows = names.flatMap((name) => all.filter(({ route }) => route.name === name));
  const number = { origin: originOf(analysis), numeric: true };
  return {
    title: 'Routes',
    columns: columnsOf<Row>(rows, [
      { title: 'Route', cell: ({ route }) => route.name },
      arms.length > 1 && { title: 'Of', cell: ({ arm }) => arm.label },
      { ...number, title: 'req/s', cell: ({ route }) => rateOf(route) },
      {
        ...number,
        title: 'Errors',
        cell: ({ route: { errors } }) => ({ text: count(errors), tone: errors > 0 ? 'bad' : 'quiet' }),
      },
      ...SHOWN.map((name) => ({
        ...number,
        title: name,
        secondary: name === 'p90',
        cell: ({ route }: Row) =>
          route.requests > 0
            ? latencyCell(route.latencyUs[name], route.sparse.includes(name))
            : 'no requests',
      })),
      rows.some(({ judged }) => judged) && { origin: number.origin, title: 'Verdict', cell: verdictOf },
    ]),
    legend: sparseLegend(rows.some(({ route }) => route.sparse.some((name) => SHOWN.includes(name)))),
  };
}

function rateOf({ requestsPerSecond }: RouteSummary): string {
  return requestsPerSecond < 100 ? significant(requestsPerSecond) : count(requestsPerSecond);
}

function judgedOf(
  { routeComparisons = [] }: Analysis,
  arm: ArmSummary,
  { name }: RouteSummary,
): RouteComparison | undefined {
  return routeComparisons
    .filter(({ to, route }) => to === arm.id && route === name)
    .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict))[0];
}

function verdictOf({ judged }: Row): Cell {
  if (!judged) return '';
  const { verdict, metric, ratio } = judged;
  if (verdict === 'invalid') return { text: 'too few requests', tone: 'quiet' };
  if (verdict === 'inconclusive') return { text: 'not shown worse', tone: 'quiet' };
  return {
    text:
      verdict === 'same' ? verdict : `${verdict}: ${metric === 'latency' ? 'mean' : metric} ${change(ratio)}`,
    tone: VERDICT_TONES[verdict],
  };
}
