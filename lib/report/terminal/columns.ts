import { type Column, originRuns, rowsOf, type Tone, type TonedText } from '../content/section';
import { shorten } from '../format';
import { printable } from './control-codes';
import { paint, type Style, table, wrap } from './table';

const STYLES: Readonly<Record<Tone, Style>> = { good: 'green', bad: 'red', caution: 'yellow', quiet: 'dim' };
const GAP = 2;
/** Text in a table's last column wraps, down to this width. */
const WRAPPED_WIDTH = 16;
const SHORTEST_NAME = 21;

/** One table if it fits, and otherwise several that each repeat the first column. */
export function drawColumns(columns: readonly Column[], width: number): string {
  const [names, ...rest] = withShortNames(columns, width);
  if (!names) return '';
  const parts = fits([names, ...rest], width)
    ? [rest]
    : [rest.filter(isPrimary), rest.filter((column) => !isPrimary(column))];
  return parts
    .flatMap((part) => splitToFit(names, part, width))
    .map((part) => draw(part, width))
    .join('\n\n');
}

/** The primary columns, and as many of the others as there is room for. */
export function columnsThatFit(columns: readonly Column[], width: number): Column[] {
  const chosen = new Set(columns.filter(isPrimary));
  const inOrder = (): Column[] => columns.filter((column) => chosen.has(column));
  const optional = columns.filter(({ secondary, published }) => secondary && !published);
  for (const column of optional.sort((a, b) => Number(a.minor ?? 0) - Number(b.minor ?? 0))) {
    chosen.add(column);
    if (spanOf(widthsOf(inOrder())) > width) chosen.delete(column);
  }
  return inOrder();
}

/** Cuts the text of the last column, so that no row wraps onto more lines than this. */
export function withShortEnds(columns: readonly Column[], width: number, lines: number): readonly Column[] {
  const last = columns.at(-1);
  if (!last || last.numeric || columns.length < 2) return columns;
  const room = Math.max(WRAPPED_WIDTH, width - spanOf(widthsOf(columns.slice(0, -1))) - GAP);
  const cells = last.cells.map(({ text, tone }) => {
    const wrapped = wrap(text, room).split('\n');
    return {
      tone,
      text: wrapped.length > lines ? shorten(`${wrapped.slice(0, lines).join(' ')} …`, lines * room) : text,
    };
  });
  return [...columns.slice(0, -1), { ...last, cells }];
}

/** Long names often share their start or their end, so they lose their middle. */
function withShortNames(columns: readonly Column[], width: number): readonly Column[] {
  const [names, ...rest] = columns;
  if (!names) return columns;
  const room = Math.max(SHORTEST_NAME, width - leastSpanOf(rest.filter(isPrimary)) - GAP);
  const half = Math.floor((room - 1) / 2);
  const cells = names.cells.map(({ text, tone }) => ({
    tone,
    text: text.length > room ? `${text.slice(0, half)}…${text.slice(-half)}` : text,
  }));
  return [{ ...names, cells }, ...rest];
}

function isPrimary(column: Column): boolean {
  return !column.secondary;
}

/** Published figures get no second table, away from the measured ones that they stand beside. */
function splitToFit(names: Column, columns: readonly Column[], width: number): Column[][] {
  const tables: Column[][] = [];
  for (const column of columns) {
    const last = tables.at(-1);
    if (last && fits([...last, column], width)) last.push(column);
    else if (!(column.secondary && column.published)) tables.push([names, column]);
  }
  return tables;
}

function fits(columns: readonly Column[], width: number): boolean {
  return leastSpanOf(columns) <= width;
}

function leastSpanOf(columns: readonly Column[]): number {
  const widths = widthsOf(columns);
  const last = widths.pop() ?? 0;
  const wraps = !columns.at(-1)?.numeric;
  return spanOf([...widths, wraps ? Math.min(last, WRAPPED_WIDTH) : last]);
}

/** Each column's own width, but the first of a run grows until the run is as wide as its heading. */
function widthsOf(columns: readonly Column[]): number[] {
  return originRuns(columns).flatMap((run) => {
    const widths = run.map(({ title, cells }) =>
      Math.max(title.length, ...cells.map(({ text }) => text.length)),
    );
    const lacking = Math.max(0, (run[0].origin?.length ?? 0) - spanOf(widths));
    return widths.map((width, index) => (index === 0 ? width + lacking : width));
  });
}

function spanOf(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP, -GAP);
}

function draw(columns: readonly Column[], width: number): string {
  const widths = widthsOf(columns);
  const head = columns.map(({ title, numeric }, index) =>
    numeric ? printable(title).padStart(widths[index] ?? 0) : printable(title),
  );
  const rows = rowsOf(columns).map((row) => row.map((cell, index) => painted(cell, columns[index])));
  const right = columns.flatMap(({ numeric }, index) => (numeric ? index : []));
  const body = table(head, rows, { right, width: columns.at(-1)?.numeric ? Infinity : width });
  return columns.some(({ origin }) => origin) ? `${originLine(columns, width)}\n${body}` : body;
}

function painted({ text, tone }: TonedText, column?: Column): string {
  const style = column?.published ? 'cyan' : tone && STYLES[tone];
  // Word by word, so that a wrapped line carries no colour into the next row.
  return style ? printable(text).replace(/\S+/g, (word) => paint(style, word)) : printable(text);
}

/** Above the titles: where each run of columns got its figures. */
function originLine(columns: readonly Column[], room: number): string {
  const headings = originRuns(columns).map((run) => {
    const { origin, published } = run[0];
    const width = Math.min(room, spanOf(widthsOf(run)));
    room -= width + GAP;
    if (!origin) return ' '.repeat(Math.max(0, width));
    return paint(
      published ? 'cyan' : 'dim',
      origin.length < width ? `${origin} `.padEnd(width, '─') : origin,
    );
  });
  return headings.join(' '.repeat(GAP)).trimEnd();
}
