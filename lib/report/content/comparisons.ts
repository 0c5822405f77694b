import type { Analysis, Comparison } from '../../experiment';
import type { ComparisonsExhibit, TableColumn, TableExhibit } from '../../experiment/exhibit';
import { change } from '../format';
import { changeColumns, changeLegend } from './figures';
import { originOf } from './provenance';
import { type Column, columnsOf, type Section } from './section';

const UNJUDGED_TITLES = { throughput: 'req/s', cpu: 'Server CPU/req', p99: 'p99' };

export function comparisonSection(analysis: Analysis, { title, comparisons }: ComparisonsExhibit): Section {
  const others = (['throughput', 'cpu', 'p99'] as const).filter((metric) =>
    comparisons.some((comparison) => comparison.metric !== metric && comparison.ratios[metric]),
  );
  return {
    title,
    columns: columnsOf<Comparison>(comparisons, [
      { title: 'What', cell: ({ label }) => label },
      ...changeColumns<Comparison>((row) => row).map((plan) => ({ ...plan, origin: originOf(analysis) })),
      ...others.map((metric) => ({
        origin: 'not judged',
        numeric: true,
        secondary: true,
        title: UNJUDGED_TITLES[metric],
        cell: ({ ratios }: Comparison) => change(ratios[metric]?.ratio),
      })),
    ]),
    legend: changeLegend(comparisons),
  };
}

export function comparisonsIn(column: TableColumn): Comparison[] {
  return 'comparisons' in column ? column.comparisons.filter((each) => each !== undefined) : [];
}

export function tableSection({ title, columns, legend = [] }: TableExhibit): Section {
  const expand = (column: TableColumn): Column[] => {
    if ('cells' in column) return columnsOf(column.cells, [{ title: column.title, cell: (cell) => cell }]);
    if (comparisonsIn(column).length === 0) return [];
    const plans = changeColumns<Comparison | undefined>((row) => row);
    return columnsOf(
      column.comparisons,
      plans.map((plan) => ({ ...plan, origin: column.title })),
    );
  };
  return {
    title,
    columns: columns.flatMap(expand),
    legend: [...legend, ...changeLegend(columns.flatMap(comparisonsIn))],
  };
}
