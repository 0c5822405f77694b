import { type Analysis, type ArmSummary, type Comparison, type Metric, METRICS } from '../../experiment';
import { change, count } from '../format';
import * as figures from './figures';
import { originOf } from './provenance';
import { type Cell, type ColumnPlan, columnsOf, type Section } from './section';

export type Gain = Pick<Comparison, 'ratio' | 'low' | 'high'>;

const NOT_MEASURED: Cell = { text: 'not measured', tone: 'quiet' };
const NOT_IN_THIS_LAB: Cell = { text: 'not in this lab', tone: 'quiet' };
const CPU_OWNERS: Partial<Record<Metric, string>> = {
  cpu: "the server's",
  'client-cpu': "the clients'",
  'total-cpu': 'server and client',
};

/** CPU per request is turned over, so that more is better as it is for the published gains beside it. */
export function gainOf({ metric, ratio, low, high }: Comparison): Gain {
  if (!(metric in CPU_OWNERS)) return { ratio, low, high };
  return { ratio: ratio && 1 / ratio, low: high && 1 / high, high: low && 1 / low };
}

/** What a gain is a change in. */
export function gainQuantity(metric: Metric): string {
  const owner = CPU_OWNERS[metric];
  return owner ? `requests per second of ${owner} CPU` : METRICS[metric].label;
}

export function stepTo({ comparisons }: Analysis, arm: ArmSummary): Comparison | undefined {
  return comparisons.find(({ role, to }) => role === 'step' && to === arm.id);
}

function ownTweaks({ stage, tweaks }: ArmSummary): ArmSummary['tweaks'] {
  const own = (stage?.tweaks ?? []).map((tweak) => tweak.split('=')[0]);
  return tweaks.filter(({ name }) => own.includes(name));
}

/** A stage may also change nothing because the host had its settings already. */
function isUnsupported(analysis: Analysis, arm: ArmSummary): boolean {
  const states = ownTweaks(arm).map(({ state }) => state);
  return Boolean(stepTo(analysis, arm)?.unchanged) && states.includes('unsupported');
}

export function ladderSection(analysis: Analysis): Section {
  const origin = originOf(analysis);
  const hasPublished = analysis.arms.some(({ stage }) => stage?.published);
  const plans: ColumnPlan<ArmSummary>[] = [
    { title: 'Stage', cell: ({ label }) => label },
    ...measuredColumns(analysis).map((plan) => ({ ...plan, origin })),
    ...(hasPublished ? publishedColumns(analysis) : []),
  ];
  return { title: 'Stages', columns: columnsOf(analysis.arms, plans), legend: legendOf(analysis) };
}

function measuredColumns(analysis: Analysis): ColumnPlan<ArmSummary>[] {
  const rate = figures.ofMeasured(figures.THROUGHPUT);
  const gainAt = (arm: ArmSummary): Comparison | undefined => {
    const step = stepTo(analysis, arm);
    return step && { ...step, ...gainOf(step) };
  };
  return [
    {
      ...figures.THROUGHPUT,
      cell: (arm) => (arm.stage?.needs ? NOT_MEASURED : rate.cell(arm)),
    },
    ...[figures.cpuColumn(analysis), ...figures.serviceColumns(analysis, analysis.arms)].map(
      figures.ofMeasured,
    ),
    ...figures.changeColumns(gainAt, gainTitle(analysis.method.metric), (arm) =>
      isUnsupported(analysis, arm) ? NOT_IN_THIS_LAB : undefined,
    ),
    ...[
      ...figures.latencyColumns(analysis),
      ...(analysis.lab.sharedKernel ? [figures.CPU_BY_SIDE] : []),
      figures.LIMITER,
    ].map(figures.ofMeasured),
    { title: 'Tweaks', secondary: true, cell: (arm) => figures.stateCounts(ownTweaks(arm)) },
  ];
}

function publishedRate(arm?: ArmSummary): number | undefined {
  return arm?.stage?.published?.requestsPerSecond;
}

/** Known even for a stage that this lab cannot measure. */
export function publishedGain(analysis: Analysis, arm: ArmSummary): number | null {
  const before = analysis.arms[analysis.arms.indexOf(arm) - 1];
  const [from, to] = [publishedRate(before), publishedRate(arm)];
  return stepTo(analysis, arm)?.publishedRatio ?? (from && to ? to / from : null);
}

function publishedColumns(analysis: Analysis): ColumnPlan<ArmSummary>[] {
  const gainAt = (arm: ArmSummary): Cell =>
    arm === analysis.arms[0] ? '' : change(publishedGain(analysis, arm));
  const common = { origin: 'published*', published: true, numeric: true };
  return [
    { ...common, title: 'req/s', secondary: true, cell: (arm) => count(publishedRate(arm)) },
    { ...common, title: 'Gain', cell: gainAt },
  ];
}

export function gainTitle(metric: Metric): string {
  return metric === 'throughput' || metric in CPU_OWNERS ? 'Gain' : 'Change';
}

function legendOf(analysis: Analysis): string[] {
  const { ladder, method, arms, comparisons } = analysis;
  const steps = comparisons.filter(({ role }) => role === 'step');
  return [
    ladder?.publishedOn && `* Another machine's throughput, not measured here: ${ladder.publishedOn}.`,
    `${gainTitle(method.metric)}: in ${gainQuantity(method.metric)}, over the stage before.`,
    steps.some(({ metric }) => metric !== method.metric) && `By CPU: in ${gainQuantity('cpu')}.`,
    arms.some((arm) => isUnsupported(analysis, arm)) &&
      'Not in this lab: this host cannot apply the stage. One that changes the whole host needs --lab vm, ssh or aws.',
    ...figures.verdictLegend(
      steps.filter(({ to }) => !arms.some((arm) => arm.id === to && isUnsupported(analysis, arm))),
    ),
    ...steps
      .filter(({ from, to }) => arms[arms.findIndex(({ id }) => id === to) - 1]?.id !== from)
      .map(({ label }) => `${label}, not against the stage before.`),
    ...figures.latencyLegends(arms),
    ...arms.map((arm) => arm.stage?.needs && `Stage ${arm.label} is not measured: ${arm.stage.needs}`),
  ].filter((line) => typeof line === 'string');
}
