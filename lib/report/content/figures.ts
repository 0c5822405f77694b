// The columns that several tables share.
import type { Analysis, ArmSummary, Comparison, Metric, Verdict } from '../../experiment';
import { bitRate } from '../../experiment/analysis/sentences';
import { isPercentile, METRICS, type Percentile, PERCENTILES } from '../../experiment/metrics';
import type { State } from '../../labs/engine/status';
import type { Limiter } from '../../measure/trial';
import { change, count, duration, groupBy, interval, NONE, significant, size } from '../format';
import type { Cell, ColumnPlan, Tone } from './section';

const NOTABLE_MEMORY_BYTES = 4e6;

const LIMITERS: Readonly<Record<Limiter, string>> = {
  'server-cpu': 'server CPU',
  'client-cpu': 'client CPU',
  'network-allowance': 'allowance',
  'network-rate': 'network rate',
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
  cell: (arm) => (arm.throttled ? '≥' : '') + count(levelOf(arm, 'throughput')),
};

export const LIMITER: ColumnPlan<ArmSummary> = {
  title: 'Limiter',
  secondary: true,
  cell: ({ limiter }) => (limiter ? LIMITERS[limiter] : NONE),
};

export function timeColumn(title: string, metric: Metric, secondary = false): ColumnPlan<ArmSummary> {
  const cell = (arm: ArmSummary): string =>
    latencyCell(levelOf(arm, metric), isPercentile(metric) && arm.sparse.includes(metric));
  return { title, numeric: true, secondary, cell };
}

export function latencyCell(microseconds: number | null | undefined, isSparse: boolean): string {
  return (isSparse && microseconds ? '~' : '') + duration(microseconds);
}

export function sparseLegend(hasSparse: boolean): string[] {
  return hasSparse ? ['~ Pooled over all trials, with fewer than 100 requests beyond it, so rough.'] : [];
}

/** The percentiles that are worth a column. The furthest is only a few outliers unless it has its samples. */
export function percentilesOf(arms: readonly ArmSummary[]): Percentile[] {
  return PERCENTILES.filter((name) =>
    arms.some(({ levels, sparse }) => levels[name] && (name !== 'p99.99' || !sparse.includes(name))),
  );
}

/** One for each of the workload's services, after the column of CPU time. */
export function serviceColumns(analysis: Analysis, arms: readonly ArmSummary[]): ColumnPlan<ArmSummary>[] {
  const isPart = shownCpuMetric(analysis) !== 'client-cpu';
  const names = new Set(arms.flatMap(({ serviceCpuUs = {} }) => Object.keys(serviceCpuUs)));
  const spreadOf = (name: string): number => {
    const times = arms.map(({ serviceCpuUs }) => serviceCpuUs?.[name] ?? 0);
    return Math.max(...times) - Math.min(...times);
  };
  // A narrow terminal leaves out the last ones.
  return [...names]
    .sort((a, b) => spreadOf(b) - spreadOf(a))
    .map((name) => ({
      title: isPart ? `of which ${name}` : `${name} CPU/req`,
      numeric: true,
      secondary: true,
      cell: ({ serviceCpuUs }) => duration(serviceCpuUs?.[name]),
    }));
}

/** The built-in servers have next to none, and it does not grow. */
export function memoryColumns(
  arms: readonly ArmSummary[],
  { metric }: Analysis['method'],
): ColumnPlan<ArmSummary>[] {
  const largest = Math.max(0, ...arms.map((arm) => levelOf(arm, 'memory') ?? 0));
  if (largest < NOTABLE_MEMORY_BYTES && !metric.startsWith('memory')) return [];
  const column = (title: string, own: Metric, minor: boolean): ColumnPlan<ArmSummary> => ({
    title,
    numeric: true,
    secondary: own !== metric,
    minor,
    cell: (arm) => size(levelOf(arm, own)),
  });
  return [column('Memory', 'memory', false), column('Kept/req', 'memory-growth', true)];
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
  const goodput = (arm: ArmSummary): string => bitRate(levelOf(arm, 'goodput'));
  const isFar = method.metric === 'goodput' || arms.some(({ spec }) => spec.shape.network);
  const percentiles = PERCENTILES.filter(
    (name) => name === method.metric || (name !== 'p90' && percentilesOf(arms).includes(name)),
  ).map((name) => ({
    ...timeColumn(name, name, name !== method.metric),
    minor: name !== 'p99',
    explainedBy: [latencyLegend(arms), ...sparseLegend(arms.some(({ sparse }) => sparse.includes(name)))],
  }));
  return [
    ...(isFar && arms.some(({ levels }) => levels.goodput)
      ? [{ title: 'Goodput', numeric: true, cell: goodput }]
      : []),
    ...(isFar || method.metric === 'latency' ? [timeColumn('Mean', 'latency')] : []),
    ...percentiles,
  ];
}

/** A change, its interval and its verdict; blank for a row without a comparison. */
export function changeColumns<Row>(
  comparisonOf: (row: Row) => Comparison | undefined,
  title = 'Change',
  ownVerdictOf?: (row: Row) => Cell | undefined,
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
    { title: 'Verdict', cell: (row) => ownVerdictOf?.(row) ?? from(verdictCell)(row) },
  ];
}

export function changeCaption({ metric }: Comparison): string {
  const { label, higherIsBetter } = METRICS[metric];
  return `Change in ${label}; ${higherIsBetter ? 'higher' : 'lower'} is better`;
}

/** How to read the columns of `changeColumns`. */
export function changeLegend(comparisons: readonly Comparison[], gate?: Analysis['gate']): string[] {
  const captions = new Set(comparisons.map((comparison) => `${changeCaption(comparison)}.`));
  return [...captions, ...verdictLegend(comparisons, gate)];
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

export function verdictCell(comparison: Comparison): { text: string; tone: Tone } {
  if (comparison.unchanged) return { text: 'no change', tone: 'quiet' };
  const { verdict, lossRuledOut, failures } = comparison;
  if (failures && failures.to > failures.from) return { text: 'worse: fails', tone: 'bad' };
  if (verdict === 'inconclusive' && lossRuledOut) return { text: 'not worse', tone: 'quiet' };
  const basis = comparison.throttled && comparison.metric === 'cpu' ? ' by CPU' : '';
  return { text: comparison.verdict + basis, tone: VERDICT_TONES[comparison.verdict] };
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

/** A gate that has its answer needs no more rounds, whatever one figure lacks. */
export function verdictLegend(comparisons: readonly Comparison[], gate?: Analysis['gate']): string[] {
  const open = comparisons.filter(({ verdict }) => verdict === 'inconclusive');
  const noisy = open.filter(({ lossRuledOut }) => !lossRuledOut);
  const needed = Math.max(...noisy.flatMap(({ roundsNeeded }) => roundsNeeded ?? []));
  return [
    comparisons.some(({ unchanged }) => unchanged) && 'No change: the host read back the same settings.',
    noisy.length < open.length && 'Not worse: a loss of the margin is ruled out, and a gain is not proved.',
    needed > 0 &&
      (!gate || gate.outcome === 'undecided') &&
      `Inconclusive: a --budget that fits about ${count(needed)} rounds would settle this figure.`,
    open.some(({ low, high }) => (low ?? 1) > 1 || (high ?? 1) < 1) &&
      'Verdicts allow for the number of comparisons, so they are stricter than one interval.',
  ].filter((line) => line !== false);
}

/** Leaves a column blank for an arm that was not measured, because it is the same as another. */
export function ofMeasured(plan: ColumnPlan<ArmSummary>): ColumnPlan<ArmSummary> {
  return { ...plan, cell: (arm) => (arm.sameAs ? '' : plan.cell(arm)) };
}

/** For the percentile columns of these arms. */
export function latencyLegends(arms: readonly ArmSummary[]): string[] {
  const shown = percentilesOf(arms);
  return [
    latencyLegend(arms),
    ...sparseLegend(arms.some(({ sparse }) => sparse.some((name) => shown.includes(name)))),
  ];
}

/** What a profile samples: where server and client share a kernel, both. */
export function cpuMetricOf({ lab }: Analysis): Metric {
  return lab.sharedKernel ? 'total-cpu' : 'cpu';
}
