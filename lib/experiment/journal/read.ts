import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, UsageError } from '../../errors';
import { JOURNAL_FILE, type JournalRecord, type Results } from './records';
import { faultOf } from './schema';

const NEWLINE = 0x0a;
/** About 50,000 trials. */
const MAX_JOURNAL_BYTES = 2 ** 30;

export interface JournalContent {
  readonly results: Results;
  /** Where the last whole record ends. Anything after it is the torn write of a killed experiment. */
  readonly intactBytes: number;
  readonly endsInNewline: boolean;
}

/** Takes a results folder, or the journal in it. */
export function openResults(dir: string): Results {
  return readJournal(dir).results;
}

export function readJournal(given: string): JournalContent {
  const dir = resolve(basename(given) === JOURNAL_FILE ? dirname(given) : given);
  const path = join(dir, JOURNAL_FILE);
  const bytes = readBytes(path);
  const { records, intactBytes, torn } = parseRecords(bytes, path);
  const notices = torn ? ["The journal's last line was cut short, and is left out."] : [];
  return {
    results: { ...resultsOf(dir, records), notices },
    intactBytes,
    endsInNewline: bytes[intactBytes - 1] === NEWLINE,
  };
}

export function resultsOf(dir: string, records: readonly JournalRecord[]): Results {
  const [experiment] = records;
  const path = join(dir, JOURNAL_FILE);
  if (experiment?.type !== 'experiment') {
    throw new UsageError(`${path} does not start with an experiment's record. Run the experiment again.`);
  }
  if (records.findLastIndex((record) => record.type === 'experiment') > 0) {
    throw new UsageError(`${path} holds several experiments. Keep each in a folder of its own.`);
  }
  const phases = records.filter((record) => record.type === 'phase');
  const trials = records.filter((record) => record.type === 'trial');
  if (new Set(trials.map((trial) => trial.number)).size < trials.length) {
    throw new UsageError(`${path} holds a trial twice, which would count double. Remove the repeated line.`);
  }
  return {
    dir,
    experiment,
    phases: phases.map(({ phase }) => phase),
    readBacks: Object.fromEntries(phases.flatMap(({ readBacks = {} }) => Object.entries(readBacks))),
    trials,
    finished: records.some((record) => record.type === 'finished'),
    resumptions: records.filter((record) => record.type === 'resumed').length,
    notices: [],
  };
}

function readBytes(path: string): Buffer {
  if (!existsSync(path)) {
    throw new UsageError(`There is no ${path}. Give the results folder that an experiment wrote.`);
  }
  const { size } = statSync(path);
  if (size > MAX_JOURNAL_BYTES) {
    throw new UsageError(`${path} has ${size} bytes; the limit is ${MAX_JOURNAL_BYTES}.`);
  }
  const bytes = readFileSync(path);
  if (bytes.subarray(0, 8).includes(0) || ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))) {
    throw new UsageError(`${path} is not UTF-8: it looks like UTF-16. Save it as UTF-8.`);
  }
  return bytes;
}

interface Parsed {
  readonly records: JournalRecord[];
  readonly intactBytes: number;
  readonly torn: boolean;
}

/** Line by line, since a long journal would not fit in one string. */
function parseRecords(bytes: Buffer, path: string): Parsed {
  const records: JournalRecord[] = [];
  for (let start = 0, line = 1; start < bytes.length; line++) {
    const found = bytes.indexOf(NEWLINE, start);
    const end = found < 0 ? bytes.length : found + 1;
    const text = bytes.toString('utf8', start, end).trim();
    try {
      if (text) records.push(parseRecord(text));
    } catch (error) {
      const isLast = bytes.subarray(end).every((byte) => byte <= 0x20);
      if (error instanceof SyntaxError && isLast && records.length > 0) {
        return { records, intactBytes: start, torn: true };
      }
      throw new UsageError(
        `Line ${line} of ${path} cannot be read: ${messageOf(error)}. ` +
          'A journal has one JSON record on each line; if it was edited, restore it.',
      );
    }
    start = end;
  }
  return { records, intactBytes: bytes.length, torn: false };
}

function parseRecord(text: string): JournalRecord {
  const value: unknown = JSON.parse(text);
  const fault = faultOf(value);
  if (fault) throw new Error(fault);
  return value as JournalRecord;
}
