import { type Chart, inlineSvg, usualWidth } from '../charts/chart';
import { type Column, isEmpty, originRuns, rowsOf, type Section, type TonedText } from '../content/section';
import { type Content, type Markup, markup } from '../markup';

/** Longer text may wrap. */
const LONGEST_UNBROKEN = 34;
const PHONE_WIDTH = 350;

export function drawCharts(charts: readonly Chart[]): Content {
  const figures = charts.map((chart) => {
    const pictures = [usualWidth(chart), PHONE_WIDTH].map((width) => inlineSvg(chart, width));
    return markup`<figure class="${chart.wide && 'wide'}">${pictures}</figure>`;
  });
  return markup`<div class="charts">${figures}</div>`;
}

export function drawSection(section: Section): Content {
  return !isEmpty(section) && markup`<div><h3>${section.title}</h3>${drawBody(section)}</div>`;
}

/** Closed until the reader asks. */
export function drawFolded(summary: string, sections: readonly Section[]): Content {
  return (
    !sections.every(isEmpty) &&
    markup`<details><summary>${summary}</summary>${sections.map(drawSection)}</details>`
  );
}

/** Messages mark commands with backticks. */
export function prose(text: string): Content {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part));
}

function drawBody({ title, columns, items = [], legend = [] }: Section): Content {
  return [
    columns && drawTable(title, columns),
    items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${prose(item)}</li>`)}</ul>`,
    legend.map((line) => markup`<p class="legend">${prose(line)}</p>`),
  ];
}

function drawTable(title: string, columns: readonly Column[]): Markup {
  const titles = columns.map(
    (column) => markup`<th scope="col" class="${stylesOf(column)}">${column.title}</th>`,
  );
  const rows = rowsOf(columns).map(
    (row) => markup`<tr>${row.map((cell, index) => drawCell(cell, index, columns[index]))}</tr>\n`,
  );
  // Focusable, so that a keyboard can scroll a table that is wider than the screen.
  return markup`<div class="scroll" tabindex="0" role="group" aria-label="${title}"><table>
    <thead>${drawOrigins(columns)}<tr>${titles}</tr></thead>
    <tbody>${rows}</tbody>
    </table></div>`;
}

function drawOrigins(columns: readonly Column[]): Content {
  const headings = originRuns(columns).map(([{ origin, published }, ...rest]) =>
    origin
      ? markup`<th colspan="${rest.length + 1}" class="${published ? 'published' : 'quiet'}">${origin}</th>`
      : markup`<td colspan="${rest.length + 1}"></td>`,
  );
  return columns.some(({ origin }) => origin) && markup`<tr class="origins">${headings}</tr>`;
}

function drawCell({ text, tone, heat }: TonedText, index: number, column?: Column): Markup {
  const styles = stylesOf(column, tone, text.length > LONGEST_UNBROKEN && 'prose', Boolean(heat) && 'heat');
  if (index === 0) return markup`<th scope="row" class="${styles}">${text}</th>`;
  return markup`<td class="${styles}"${heat ? markup` style="--heat:${heat}"` : ''}>${text}</td>`;
}

function stylesOf(column?: Column, ...others: (string | false | undefined)[]): string {
  return [column?.numeric && 'number', column?.published && 'published', ...others].filter(Boolean).join(' ');
}
