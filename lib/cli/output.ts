import { createInterface } from 'node:readline/promises';
import { UsageError } from '../errors';
import { printable, withoutControlCodes } from '../report/terminal/control-codes';

/** The flags that decide how a command prints. */
export const commonFlags: { json?: boolean; yes?: boolean; debug?: boolean; verbose?: boolean } = {};

const BAR_WIDTH = 20;
/** The bar gets only the room that its counts and label leave. */
const TEXT_WIDTH = 55;

let printedResult = false;
/** The lines at the bottom of the terminal that are redrawn as work goes on. */
let status: readonly string[] = [];

/**
 * The command's answer, on stdout: the document under `--json`, and otherwise the text.
 * `raw` keeps control codes, for the output of a user's own command.
 */
export function printResult(document: unknown, asText: () => string, { raw = false } = {}): void {
  showStatus([]);
  printedResult = true;
  const text = commonFlags.json ? asJson(document) : raw ? asText() : withoutControlCodes(asText());
  if (text) process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** JSON leaves the 8-bit control codes as they are, and a terminal obeys them. */
function asJson(document: unknown): string {
  const escaped = (code: string): string => `\\u00${code.charCodeAt(0).toString(16)}`;
  return JSON.stringify(document, null, 2).replace(/[\x7f-\x9f]/g, escaped);
}

export function hasPrintedResult(): boolean {
  return printedResult;
}

/** Progress and warnings, on stderr. */
export function say(message: string): void {
  process.stderr.write(`${eraseStatus()}${withoutControlCodes(message)}\n${status.join('\n')}`);
}

/** Whether `showStatus` shows anything. In a pipe or a log, use `say`. */
export function isLiveTerminal(): boolean {
  return Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
}

/** Replaces the status lines. `say` prints above them, and an empty list clears them. */
export function showStatus(lines: readonly string[]): void {
  if (!isLiveTerminal()) return;
  const erase = eraseStatus();
  // Lines that have scrolled off the screen cannot be erased.
  const fitting = lines.slice(0, (process.stderr.rows || 24) - 1);
  status = fitting.map((line) => printable(line).slice(0, liveWidth()));
  process.stderr.write(erase + status.join('\n'));
}

function eraseStatus(): string {
  return status.length > 0 ? `\r${'\x1b[A'.repeat(status.length - 1)}\x1b[J` : '';
}

export interface ProgressBar {
  /** `total` replaces the first estimate, for work that grows. */
  update(done: number, label: string, total?: number): void;
  /** For work that is not one of the steps. */
  note(label: string): void;
  stop(): void;
}

/** Redraws one line on a terminal, and prints a line a step in a pipe. */
export function progressBar(steps: number): ProgressBar {
  const startedAt = Date.now();
  const redraws = isLiveTerminal();
  return {
    update(done, label, total = steps) {
      if (!redraws) return say(`[${done}/${total}] ${label}`);
      const width = Math.max(0, Math.min(BAR_WIDTH, liveWidth() - TEXT_WIDTH));
      const filled = Math.round(width * Math.min(1, done / Math.max(1, total)));
      const bar = '█'.repeat(filled).padEnd(width, '░');
      const secondsLeft = ((Date.now() - startedAt) / 1000 / done) * (total - done);
      const left = done > 0 && done < total ? `, ${clock(secondsLeft)} left` : '';
      showStatus([`${bar} ${done}/${total}${left}  ${label}`.trimStart()]);
    },
    note: (label) => (redraws ? showStatus([label]) : say(label)),
    stop: () => showStatus([]),
  };
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
}

/** A line that reached the last column would wrap, and could not be redrawn. */
function liveWidth(): number {
  return (process.stderr.columns || 80) - 1;
}

export async function confirm(question: string): Promise<boolean> {
  if (commonFlags.yes) return true;
  if (!process.stdin.isTTY) {
    throw new UsageError(`${question}\nThere is no terminal to answer on. Add --yes to agree.`);
  }
  showStatus([]);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${withoutControlCodes(question)} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}
