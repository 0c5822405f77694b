import type { Analysis, Commit } from '../experiment';
import { caveatSections } from './content/caveats';
import { profileSummary } from './content/profile';
import { alertsOf, provenanceOf } from './content/provenance';
import { type Column, rowsOf, type Section } from './content/section';
import { drawExhibits } from './exhibits';
import { NO_PROFILES, type Profiles } from './profiles';

/** A summary to paste in a pull request. */
export function renderMarkdown(analysis: Analysis, profiles: Profiles = NO_PROFILES): string {
  const sections = [
    ...drawExhibits(analysis).sections,
    ...profileSummary(analysis, profiles),
    ...caveatSections(analysis, profiles),
  ];
  const blocks = [
    `# ${escape(headlineOf(analysis))}`,
    ...commitLines(analysis),
    `**${escape(analysis.answer)}**`,
    ...alertsOf(analysis).map((alert) => `> ${escape(alert)}`),
    escape(provenanceOf(analysis)),
    ...sections.flatMap(blocksOf),
    '## To repeat it',
    analysis.command.replace(/^/gm, '    '),
  ];
  return `${blocks.join('\n\n')}\n`;
}

const OUTCOMES = { passed: 'Passed', failed: 'Failed', undecided: 'Undecided' };

function headlineOf({ gate, title }: Analysis): string {
  return gate ? `${OUTCOMES[gate.outcome]}: ${title}` : title;
}

function commitLines({ commits }: Analysis): string[] {
  const line = (role: string, { id, subject, modified }: Commit): string =>
    `- ${escape(`${role}: ${id.slice(0, 12)} ${subject}${modified ? ', with uncommitted changes' : ''}`)}`;
  return commits ? [`${line('Base', commits.base)}\n${line('Head', commits.head)}`] : [];
}

function blocksOf({ title, columns, items = [], legend = [] }: Section): string[] {
  return [
    `## ${escape(title)}`,
    columns ? tableOf(columns) : '',
    items.map((item) => `- ${escape(item)}`).join('\n'),
    ...legend.map(escape),
  ].filter(Boolean);
}

function tableOf(columns: readonly Column[]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  // Markdown has no heading across columns, so a column that is unlike the first figures says so itself.
  const ownOrigin = columns.find(({ origin }) => origin)?.origin;
  const titles = columns.map(({ title, origin }) =>
    origin && origin !== ownOrigin ? `${title} (${origin})` : title,
  );
  return [
    line(titles.map(escape)),
    line(columns.map(({ numeric }) => (numeric ? '--:' : ':--'))),
    ...rowsOf(columns).map((row) => line(row.map(({ text }) => escape(text)))),
  ].join('\n');
}

function escape(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/[\\`*_[\]<>|&~$]/g, '\\$&');
}
