import type { Analysis, ArmSummary, Comparison } from '../../experiment';
import { WIDEST_INTERVAL } from '../../experiment/analysis/sentences';
import type { ArmsExhibit } from '../../experiment/exhibit';
import { count, NONE, roughShare, TOO_WIDE } from '../format';
import * as figures from './figures';
import { costColumns } from './machines';
import { isAboutCode, originOf } from './provenance';
import { type ColumnPlan, columnsOf, type Section } from './section';

/** One row for each thing measured. */
export function armsSection(analysis: Analysis, { arms, comparisons }: ArmsExhibit): Section {
  const comparisonOf = ({ id }: ArmSummary): Comparison | undefined =>
    comparisons.find(({ to }) => to === id);
  const isCompared = comparisons.length > 0;
  const measured: (ColumnPlan<ArmSummary> | false)[] = [
    figures.THROUGHPUT,
    !isCompared && { title: '95% interval', numeric: true, cell: rateInterval },
    ...costColumns(arms),
    figures.cpuColumn(analysis),
    ...figures.serviceColumns(analysis, arms),
    ...figures.latencyColumns(analysis),
    ...figures.memoryColumns(arms, analysis.method),
    ...(isCompared ? figures.changeColumns(comparisonOf) : []),
    figures.LIMITER,
    analysis.lab.sharedKernel && figures.CPU_BY_SIDE,
    !isAboutCode(analysis) &&
      arms.some(({ tweaks }) => tweaks.length > 0) &&
      arms.some(({ locality }) => locality !== null) && {
        title: 'Locality',
        numeric: true,
        secondary: true,
        cell: (arm) => roughShare(arm.locality),
      },
    { title: 'Trials', numeric: true, secondary: true, minor: true, cell: (arm) => count(arm.points.length) },
  ];
  return {
    title: 'Measurements',
    columns: columnsOf(arms, [
      { title: headingOf(arms), cell: (arm) => arm.label },
      ...measured.map((plan) => plan && { ...plan, origin: originOf(analysis) }),
    ]),
    legend: [...figures.changeLegend(comparisons, analysis.gate), ...figures.latencyLegends(arms)],
  };
}

function headingOf(arms: readonly ArmSummary[]): string {
  const differIn = (key: 'machine' | 'server' | 'tuning'): boolean =>
    new Set(arms.map(({ spec }) => spec[key])).size > 1;
  if (differIn('machine')) return 'Machine';
  if (differIn('server')) return 'Server';
  return differIn('tuning') || arms.length === 1 ? 'Tuning' : 'Variant';
}

function rateInterval({ levels: { throughput } }: ArmSummary): string {
  const { low, high } = throughput ?? {};
  if (!low || !high) return NONE;
  return high / low >= WIDEST_INTERVAL ? TOO_WIDE : `${count(low)} to ${count(high)}`;
}
