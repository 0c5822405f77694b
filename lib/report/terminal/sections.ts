import { type Column, rowsOf, type Section } from '../content/section';
import { columnsThatFit, drawColumns, withShortEnds } from './columns';
import { printable } from './control-codes';
import { terminal } from './device';
import { paint, type Style, wrap } from './table';

/** In a pipe too, since CI logs and pasted text are read by people. */
const MOST_COLUMNS = 100;
/** So that the answer, the table and the warnings fit one screen of 40 lines. */
const MOST_ROWS = 18;
const FEWEST_ROWS = 6;
/** Its headings, its legend and a blank line. */
const TABLE_FRAME_LINES = 4;

/** The tables that fit one screen between them: their first rows, the columns that fit, and each legend once. */
export function abridge(sections: readonly Section[]): Omit<Section, 'title'>[] {
  let room = MOST_ROWS;
  const explained = new Set<string>();
  return sections.flatMap(({ columns = [], legend = [] }) => {
    const rows = rowsOf(columns).length;
    const shown = rows > room + 1 ? room : rows;
    if (shown < Math.min(rows, FEWEST_ROWS) || rows === 0) return [];
    const linesPerRow = Math.floor(room / shown) || 1;
    room -= shown + TABLE_FRAME_LINES;
    const cut = columnsThatFit(
      columns.map((column) => ({ ...column, cells: column.cells.slice(0, shown) })),
      width(),
    );
    const isAbout = (some: readonly Column[], line: string): boolean =>
      some.some(({ explainedBy }) => explainedBy?.includes(line));
    const lines = legend.filter(
      (line) => !explained.has(line) && (isAbout(cut, line) || !isAbout(columns, line)),
    );
    lines.forEach((line) => explained.add(line));
    return {
      columns: withShortEnds(cut, width(), linesPerRow),
      legend: shown < rows ? [`${rows - shown} more rows are in the report.`, ...lines] : lines,
    };
  });
}

export function drawSection(section: Section): string {
  return `${paragraph(section.title, 'bold')}\n${drawBody(section)}`;
}

export function drawBody({ columns = [], items = [], legend = [] }: Omit<Section, 'title'>): string {
  const bullets = items
    .map((item) => item.split('\n').map(printable).join('\n'))
    .map((item) => `- ${wrap(item, width() - 2).replaceAll('\n', '\n  ')}`);
  return [drawColumns(columns, width()), ...bullets, ...legend.map((line) => paragraph(line, 'dim'))]
    .filter(Boolean)
    .join('\n');
}

export function paragraph(text: string, style?: Style): string {
  const lines = wrap(printable(text), width());
  return style ? paint(style, lines) : lines;
}

export function width(): number {
  return Math.min(terminal.columns, MOST_COLUMNS);
}
