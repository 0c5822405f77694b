import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../../../errors';
import type { Output, ReportFormat, Run } from './format';

/** Several times any line of a report, with room for a URL. What follows is ignored. */
const LONGEST_LINE = 500;
const MOST_LINES = 1_000_000;
/** A quotation's marks or a log's time, which would break JSON of several lines. */
const LINE_PREFIX = /^(?:>[> ]*|\[?\d{4}-\d\d-\d\d[T ][\d:.+-]+Z?\]?)/gm;
/** A replacement holds all of its matches in memory, so a large text is cleaned in pieces. */
const WHOLE_LINES = /[^]{1,65536}[^\n]{0,65536}\n?/g;

/** Undoes what terminals, editors and web pages do to plain text. */
function plainText(text: string): string {
  return stripVTControlCharacters(text.replace(/[\0\u200b\ufeff]/g, ''))
    .normalize('NFKC')
    .replace(/\r+\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(/[\t \ufffd]+/g, ' ')
    .replace(LINE_PREFIX, '');
}

function cleaned(raw: string): Output {
  const pieces: string[] = [];
  const lines = [''];
  for (const [piece] of raw.matchAll(WHOLE_LINES)) {
    pieces.push(plainText(piece));
    const parts = (lines.pop()! + pieces.at(-1)!).split('\n');
    for (const part of parts) lines.push(part.slice(0, LONGEST_LINE));
    if (lines.length > MOST_LINES + 1)
      throw new UsageError('it has over 1,000,000 lines. Save the reports on their own.');
  }
  return { text: pieces.join(''), lines };
}

/** Every run in the text that is in one of the formats, in order. */
export function findRuns(text: string, formats: readonly ReportFormat[]): Run[] {
  const output = cleaned(text);
  return formats.flatMap((format) => format(output)).sort((a, b) => a.line - b.line);
}
