// What the lab's own PostgreSQL and Redis counted during a start.
import { splitSections } from './counters/text';
import type { Statement } from './trial';

export const STATEMENT_FIGURES = ['calls', 'buffers', 'rows', 'us'] as const;
type Counts = Pick<Statement, (typeof STATEMENT_FIGURES)[number]>;

/** For each service, the dearest. It bounds the journal. */
const MOST_STATEMENTS = 200;
const LONGEST_TEXT = 1000;

/** In the order in which they are tried. A text that was cut may end inside any of them. */
const TOKENS = new RegExp(
  [
    String.raw`(?<comment>--.*|/\*(?:/\*[^]*?\*/|[^])*?(?:\*/|$))`,
    String.raw`(?<literal>[eE]'(?:[^'\\]|\\[^]|'')*'?|(?:[bBxXnN]|[uU]&)?'(?:[^']|'')*'?|\$(?<tag>(?:[\p{L}_][\p{L}\d_]*)?)\$[^]*?(?:\$\k<tag>\$|$)|\.?\d[\w.]*(?:(?<=[eE])[+-]\d+)?)`,
    String.raw`"(?:[^"]|"")*"?|\$\d+|[\p{L}_][\p{L}\d_$]*`,
  ].join('|'),
  'gu',
);
/** Two or more placeholders in a list, and then two or more such lists. */
const LIST = /(?:\$\d+|\?)(?:::\w+)?(?: ?, ?(?:\$\d+|\?)(?:::\w+)?)+(?= ?[)\]])/g;
const ROWS = /\(…\)(?: ?, ?\(…\))+/g;

/**
 * PostgreSQL replaces most constants itself, but keeps comments, and the whole text of a statement that it had to
 * evict. Lists are shortened, so that `IN ($1, $2)` and `IN ($1, $2, $3)` are one statement.
 */
export function withoutValues(text: string): string {
  return text
    .replace(TOKENS, (token: string, comment?: string, literal?: string) =>
      comment ? ' ' : literal ? '?' : token,
    )
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(LIST, '…')
    .replace(ROWS, '(…)')
    .trim()
    .slice(0, LONGEST_TEXT);
}

/** From two outputs of `tunelab-host server statements`. Each service's dearest come first. */
export function countsBetween(before: string, after: string): { counts: Statement[]; notices: string[] } {
  const [counts, notices]: [Statement[], string[]] = [[], []];
  const earlier = splitSections(before);
  for (const [service, last] of splitSections(after)) {
    const first = earlier.get(service) ?? '';
    const error = /^.*\b(ERROR|error|FATAL): .*/m.exec(`${first}\n${last}`.replace(/^\{.*/gm, ''))?.[0];
    if (error) {
      notices.push(`The statements of ${service} were not counted. ${error}`);
      continue;
    }
    const totals = new Map<string, Record<keyof Counts, number>>();
    for (const [text, sign] of [
      [last, 1],
      [first, -1],
    ] as const)
      for (const line of text.match(/^\{.*\}$/gm) ?? []) {
        const row = JSON.parse(line) as Partial<Counts> & { text: string };
        const name = withoutValues(row.text);
        const total = totals.get(name) ?? { calls: 0, buffers: 0, rows: 0, us: 0 };
        for (const figure of STATEMENT_FIGURES) total[figure] += sign * (row[figure] ?? 0);
        totals.set(name, total);
      }
    counts.push(
      ...[...totals]
        .map(([name, total]) => ({ service, name, ...total }))
        .sort((a, b) => b.us - a.us)
        .filter(({ calls }) => calls > 0)
        .slice(0, MOST_STATEMENTS),
    );
  }
  return { counts, notices };
}

/** For each of that many requests. */
export function readStatements(
  before: string,
  after: string,
  requests: number,
): { statements: Statement[]; notices: string[] } {
  const { counts, notices } = countsBetween(before, requests > 0 ? after : '');
  const each = (count: number): number => Number((count / requests).toPrecision(5));
  const statements = counts
    // The lab's own reading is one call.
    .filter(({ calls }) => calls > 1)
    .map(({ calls, buffers, rows, us, ...named }) => ({
      ...named,
      calls: each(calls),
      buffers: each(buffers),
      rows: each(rows),
      us: each(us),
    }));
  return { statements, notices };
}
