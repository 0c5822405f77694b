import type { Analysis } from '../../experiment';
import { caveatSections, mainCaveats } from '../content/caveats';
import { profileSummary } from '../content/profile';
import { alertsOf, provenanceOf } from '../content/provenance';
import { rowsOf, type Section } from '../content/section';
import { drawExhibits } from '../exhibits';
import { NO_PROFILES, type Profiles } from '../profiles';
import { columnsThatFit, drawColumns } from './columns';
import { printable } from './control-codes';
import { terminal } from './device';
import { paint, type Style, wrap } from './table';

/** In a pipe too, since CI logs and pasted text are read by people. */
const MOST_COLUMNS = 100;
/** So that the answer, the table and the warnings fit one screen of 40 lines. */
const MOST_ROWS = 18;

/** The answer, one table, and the warnings that change the reading. `verbose` prints everything. */
export function renderTerminal(
  analysis: Analysis,
  profiles: Profiles = NO_PROFILES,
  { verbose = false } = {},
): string {
  const { sections } = drawExhibits(analysis);
  const alerts = alertsOf(analysis).map((alert) => paragraph(alert, 'yellow'));
  const body = verbose
    ? [...sections, ...profileSummary(analysis, profiles), ...caveatSections(analysis, profiles)].map(
        drawSection,
      )
    : [
        ...sections.slice(0, 1).map((section) => drawBody(abridge(section))),
        ...profileSummary(analysis, profiles).map(drawSection),
        drawBody({ items: mainCaveats(analysis, profiles) }),
      ];
  const more = verbose ? '' : ' --verbose prints the rest.';
  return [
    [paragraph(analysis.answer, 'bold'), ...alerts].join('\n'),
    ...body,
    paragraph(provenanceOf(analysis) + more, 'dim'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function abridge({ columns = [], legend = [] }: Section): Omit<Section, 'title'> {
  const rows = rowsOf(columns).length;
  const shown = rows > MOST_ROWS + 1 ? MOST_ROWS : rows;
  const shortened = columns.map((column) => ({ ...column, cells: column.cells.slice(0, shown) }));
  return {
    columns: columnsThatFit(shortened, width()),
    legend: shown < rows ? [`${rows - shown} more rows are in the report.`, ...legend] : legend,
  };
}

function drawSection(section: Section): string {
  return `${paragraph(section.title, 'bold')}\n${drawBody(section)}`;
}

function drawBody({ columns = [], items = [], legend = [] }: Omit<Section, 'title'>): string {
  const bullets = items.map((item) => `- ${wrap(printable(item), width() - 2).replaceAll('\n', '\n  ')}`);
  return [drawColumns(columns, width()), ...bullets, ...legend.map((line) => paragraph(line, 'dim'))]
    .filter(Boolean)
    .join('\n');
}

function paragraph(text: string, style: Style): string {
  return paint(style, wrap(printable(text), width()));
}

function width(): number {
  return Math.min(terminal.columns, MOST_COLUMNS);
}
