// The columns that several tables share.
import type { Analysis, ArmSummary, Comparison, Metric, Verdict } from '../../experiment';
import { METRICS, PERCENTILES } from '../../experiment/metrics';
import type { State } from '../../labs/engine/status';
import type { Limiter } from '../../measure/trial';
import { change, count, duration, groupBy, interval, NONE, significant } from '../format';
import type { Cell, ColumnPlan, Tone } from './section';

const LIMITERS: Readonly<Record<Limiter, string>> = {
  'server-cpu': 'server CPU',
  'client-cpu': 'client CPU',
  'network-allowance': 'allowance',
  'round-trips': 'round trips',
  'offered-rate': 'offered rate',
};

export const VERDICT_TONES: Readonly<Record<Verdict, Tone>> = {
  better: 'good',
  worse: 'bad',
  same: 'quiet',
  inconclusive: 'caution',
  invalid: 'bad',
};

export const STATE_TONES: Readonly<Record<State, Tone | undefined>> = {
  changed: 'good',
  already: undefined,
  unsupported: 'quiet',
  'pending-reboot': 'caution',
  failed: 'bad',
};

export function levelOf(arm: ArmSummary, metric: Metric): number | undefined {
  return arm.levels[metric]?.value;
}

export function armById({ arms }: Analysis, id: string): ArmSummary | undefined {
  return arms.find((arm) => arm.id === id);
}

export const THROUGHPUT: ColumnPlan<ArmSummary> = {
  title: 'req/s',
  numeric: true,
  cell: (arm) => count(levelOf(arm, 'throughput')),
};

export const LIMITER: ColumnPlan<ArmSummary> = {
  title: 'Limiter',
  secondary: true,
  cell: ({ limiter }) => (limiter ? LIMITERS[limiter] : NONE),
};

export function timeColumn(title: string, metric: Metric, secondary = false): ColumnPlan<ArmSummary> {
  return { title, numeric: true, secondary, cell: (arm) => duration(levelOf(arm, metric)) };
}

const CPU_TITLES: Partial<Record<Metric, string>> = {
  cpu: 'Server CPU/req',
  'client-cpu': 'Client CPU/req',
  'total-cpu': 'Total CPU/req',
};

/** The CPU time that the verdicts are on, if they are on any, so that a table cannot contradict them. */
export function shownCpuMetric({ method }: Analysis): Metric {
  return method.metric in CPU_TITLES ? method.metric : 'cpu';
}

export function cpuColumn(analysis: Analysis): ColumnPlan<ArmSummary> {
  const metric = shownCpuMetric(analysis);
  return timeColumn(CPU_TITLES[metric] ?? metric, metric, metric !== analysis.method.metric);
}

/** The percentile that the verdicts are on is never left out for lack of room. */
export function latencyColumns({ arms, method }: Analysis): ColumnPlan<ArmSummary>[] {
  return PERCENTILES.filter(
    (name) => name === method.metric || (name !== 'p90' && arms.some(({ levels }) => levels[name])),
  ).map((name) => ({ ...timeColumn(name, name, name !== method.metric), minor: name !== 'p99' }));
}

/** A change, its interval and its verdict; blank for a row without a comparison. */
export function changeColumns<Row>(
  comparisonOf: (row: Row) => Comparison | undefined,
  title = 'Change',
): ColumnPlan<Row>[] {
  const from =
    (cell: (comparison: Comparison) => Cell) =>
    (row: Row): Cell => {
      const comparison = comparisonOf(row);
      return comparison ? cell(comparison) : '';
    };
  const ifChanged = (text: (comparison: Comparison) => string): ((row: Row) => Cell) =>
    from((comparison) => (comparison.unchanged ? '' : text(comparison)));
  return [
    { title, numeric: true, cell: ifChanged(({ ratio }) => change(ratio)) },
    { title: '95% interval', numeric: true, cell: ifChanged(({ low, high }) => interval(low, high)) },
    { title: 'Verdict', cell: from(verdictCell) },
  ];
}

export function changeCaption({ metric }: Comparison): string {
  const { label, higherIsBetter } = METRICS[metric];
  return `Change in ${label}; ${higherIsBetter ? 'higher' : 'lower'} is better`;
}

/** How to read the columns of `changeColumns`. */
export function changeLegend(comparisons: readonly Comparison[]): string[] {
  const captions = new Set(comparisons.map((comparison) => `${changeCaption(comparison)}.`));
  return [...captions, ...verdictLegend(comparisons)];
}

export const CPU_BY_SIDE: ColumnPlan<ArmSummary> = {
  title: 'Server+client',
  minor: true,
  numeric: true,
  secondary: true,
  cell(arm) {
    const [server, client] = [levelOf(arm, 'cpu'), levelOf(arm, 'client-cpu')];
    return server === undefined ? NONE : `${significant(server)}+${significant(client)} µs`;
  },
};

function verdictCell(comparison: Comparison): Cell {
  if (comparison.unchanged) return { text: 'no change', tone: 'quiet' };
  return { text: comparison.verdict, tone: VERDICT_TONES[comparison.verdict] };
}

/** Such as `2 changed, 1 unsupported`. */
export function stateCounts(tweaks: ArmSummary['tweaks']): Cell {
  const groups = groupBy(tweaks, ({ state }) => state);
  const states = Object.keys(STATE_TONES).filter((state) => groups.has(state));
  const text = states.map((state) => `${groups.get(state)?.length} ${state}`).join(', ') || NONE;
  if (tweaks.some(({ state }) => state === 'failed')) return { text, tone: 'bad' };
  return tweaks.some(({ state }) => state === 'changed') ? text : { text, tone: 'quiet' };
}

export function latencyLegend(arms: readonly ArmSummary[]): string {
  const loops = new Set(arms.map(({ loop }) => loop));
  if (!loops.has('closed')) return 'Latency is open-loop, timed from when each request was due.';
  return `Latency is closed-loop${loops.has('open') ? ' where no rate is set' : ''}, so it understates stalls.`;
}

export function verdictLegend(comparisons: readonly Comparison[]): string[] {
  const open = comparisons.filter(({ verdict }) => verdict === 'inconclusive');
  const needed = Math.max(...open.flatMap(({ roundsNeeded }) => roundsNeeded ?? []));
  return [
    comparisons.some(({ unchanged }) => unchanged) && 'No change: the host read back the same settings.',
    needed > 0 && `Inconclusive: too noisy to call. A new run would need about ${count(needed)} rounds.`,
    open.some(({ low, high }) => (low ?? 1) > 1 || (high ?? 1) < 1) &&
      'Verdicts allow for the number of comparisons, so they are stricter than one interval.',
  ].filter((line) => line !== false);
}

/** What a profile samples: where server and client share a kernel, both. */
export function cpuMetricOf({ lab }: Analysis): Metric {
  return lab.sharedKernel ? 'total-cpu' : 'cpu';
}
