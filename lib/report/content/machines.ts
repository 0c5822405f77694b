import type { Analysis, ArmSummary, MachineDifference } from '../../experiment';
import { count, NONE, significant } from '../format';
import { type ColumnPlan, columnsOf, type Section } from './section';

/** They are the point of a table only where it compares machines. */
export function costColumns(arms: readonly ArmSummary[]): ColumnPlan<ArmSummary>[] {
  if (!arms.some(({ cost }) => cost)) return [];
  const secondary = new Set(arms.map(({ spec }) => spec.machine)).size < 2;
  return [
    {
      title: 'req/s per $/h',
      numeric: true,
      secondary,
      cell: ({ cost }) => count(cost?.requestsPerSecondPerDollarHour),
    },
    {
      title: '$/million',
      numeric: true,
      secondary: true,
      cell: ({ cost }) => significant(cost?.dollarsPerMillion),
    },
  ];
}

export function machineSection({ machineDifferences = [] }: Analysis): Section {
  const machines = Object.keys(machineDifferences[0]?.values ?? {});
  return {
    title: 'What differs between the machines',
    columns: columnsOf(machineDifferences, [
      { title: 'Fact', cell: ({ fact }) => fact },
      ...machines.map((title): ColumnPlan<MachineDifference> => ({
        title,
        cell: ({ values }) => values[title] || NONE,
      })),
    ]),
  };
}
