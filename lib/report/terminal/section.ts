import { rowsOf, type Section } from '../content/section';
import { columnsThatFit, drawColumns, withShortEnds } from './columns';
import { printable } from './control-codes';
import { terminal } from './device';
import { paint, type Style, wrap } from './table';

/** In a pipe too, since CI logs and pasted text are read by people. */
const MOST_COLUMNS = 100;
/** So that the answer, the table and the warnings fit one screen of 40 lines. */
const MOST_ROWS = 18;

/** The first rows, and the columns that fit. */
export function abridge({ columns = [], legend = [] }: Section): Omit<Section, 'title'> {
  const rows = rowsOf(columns).length;
  const shown = rows > MOST_ROWS + 1 ? MOST_ROWS : rows;
  const shortened = columns.map((column) => ({ ...column, cells: column.cells.slice(0, shown) }));
  return {
    columns: withShortEnds(columnsThatFit(shortened, width()), width(), Math.floor(MOST_ROWS / shown) || 1),
    legend: shown < rows ? [`${rows - shown} more rows are in the report.`, ...legend] : legend,
  };
}

export function drawSection(section: Section): string {
  return `${paragraph(section.title, 'bold')}\n${drawBody(section)}`;
}

export function drawBody({ columns = [], items = [], legend = [] }: Omit<Section, 'title'>): string {
  const bullets = items.map((item) => `- ${wrap(printable(item), width() - 2).replaceAll('\n', '\n  ')}`);
  return [drawColumns(columns, width()), ...bullets, ...legend.map((line) => paragraph(line, 'dim'))]
    .filter(Boolean)
    .join('\n');
}

export function paragraph(text: string, style?: Style): string {
  const lines = wrap(printable(text), width());
  return style ? paint(style, lines) : lines;
}

function width(): number {
  return Math.min(terminal.columns, MOST_COLUMNS);
}
