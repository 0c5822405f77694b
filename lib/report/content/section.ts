// What a report says, apart from how it looks: the terminal, Markdown and HTML all draw these.
import type { Tone } from '../../experiment/exhibit';

export type { Tone };

export interface TonedText {
  readonly text: string;
  readonly tone?: Tone;
  /** From 0 to 1: how strongly a page shades the cell. */
  readonly heat?: number;
}

export type Cell = string | TonedText;

export interface Column {
  readonly title: string;
  readonly cells: readonly TonedText[];
  readonly numeric?: boolean;
  /** Where its figures come from. Neighbours with the same origin share a heading. */
  readonly origin?: string;
  /** Its figures were not measured by this experiment. */
  readonly published?: boolean;
  /** The terminal leaves it out when there is no room, or under `--verbose` moves it to a second table. */
  readonly secondary?: boolean;
  /** Of the secondary columns, it is the first to be left out. */
  readonly minor?: boolean;
  /** The lines of the section's legend that are about it, and can go when it is left out. */
  readonly explainedBy?: readonly string[];
}

export interface Section {
  readonly title: string;
  /** The first names each row. */
  readonly columns?: readonly Column[];
  readonly items?: readonly string[];
  /** How to read it. */
  readonly legend?: readonly string[];
}

export interface ColumnPlan<Row> extends Omit<Column, 'cells'> {
  readonly cell: (row: Row) => Cell;
}

/** Leaves out the plans that are `false`, so that a list can hold `condition && plan`. */
export function columnsOf<Row>(rows: readonly Row[], plans: readonly (ColumnPlan<Row> | false)[]): Column[] {
  return plans
    .filter((plan) => plan !== false)
    .map(({ cell, ...column }) => ({
      ...column,
      cells: rows.map(cell).map((value) => (typeof value === 'string' ? { text: value } : value)),
    }));
}

export function rowsOf(columns: readonly Column[]): TonedText[][] {
  return (columns[0]?.cells ?? []).map((_, row) => columns.map(({ cells }) => cells[row] ?? { text: '' }));
}

/** Runs of neighbouring columns with the same origin. */
export function originRuns(columns: readonly Column[]): [Column, ...Column[]][] {
  const runs: [Column, ...Column[]][] = [];
  for (const column of columns) {
    const run = runs.at(-1);
    if (run && run[0].origin === column.origin) run.push(column);
    else runs.push([column]);
  }
  return runs;
}

export function isEmpty({ columns = [], items = [] }: Section): boolean {
  return rowsOf(columns).length === 0 && items.length === 0;
}
