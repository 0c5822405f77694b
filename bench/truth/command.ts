// Runs tunelab as a user does, and reads only its exit status and documented JSON.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/common/paths';
import type { TrialRecord } from '../../lib/experiment/journal/records';
import { runProcess } from '../../lib/labs/run-process';

export const RESULTS = packagePath('results/truth');

export interface Ratio {
  readonly ratio: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

export interface Answer {
  readonly answer?: string;
  readonly gate?: { readonly reasons: readonly string[] };
  readonly comparisons?: readonly (Ratio & {
    readonly label: string;
    readonly role: string;
    readonly verdict: string;
    readonly unchanged?: boolean;
    readonly ratios: Readonly<Record<string, Ratio | null>>;
  })[];
  readonly causes?: readonly {
    readonly kind: string;
    readonly name: string;
    readonly before: number;
    readonly after: number;
  }[];
  readonly culprit?: { readonly id: string } | null;
}

export interface Run {
  readonly status: number;
  /** From the start of the command to its end. */
  readonly seconds: number;
  /** Of those, the ones after the last trial that counts towards the verdict. */
  readonly causeSeconds: number;
  /** The time left that was shown after the first round, over the time that the verdict then took. */
  readonly forecastRatio: number;
  readonly json: Answer;
  /** Holds the results and what the command printed. */
  readonly folder: string;
}

const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort(new Error('Interrupted.')));
export const { signal } = interrupt;

export function newFolder(name: string): string {
  mkdirSync(RESULTS, { recursive: true });
  return mkdtempSync(join(RESULTS, `${name}-`));
}

export function tunelab(...args: string[]): string[] {
  return [process.execPath, packagePath('bin/checkout/lab.cjs'), ...args, '--name', 'truth'];
}

export async function runTunelab(name: string, args: readonly string[]): Promise<Run> {
  const folder = newFolder(name);
  const started = performance.now();
  const { exitCode, stdout, stderr } = await runProcess(
    tunelab(...args, '--json', '--out', join(folder, 'results')),
    { timeoutSeconds: 1800, signal },
  );
  const seconds = (performance.now() - started) / 1000;
  writeFileSync(join(folder, 'stdout.json'), stdout);
  writeFileSync(join(folder, 'stderr.txt'), stderr);
  const trials = scoredTrials(folder);
  const endOf = (isWanted: (trial: TrialRecord) => boolean): number =>
    Date.parse(trials.findLast(isWanted)?.at ?? '');
  const verdictAt = endOf(() => true);
  const [, left, unit] = /^Round 2\b.* (\d+) (s|min) left/m.exec(stderr) ?? [];
  return {
    status: exitCode,
    seconds,
    causeSeconds: verdictAt ? (Date.now() - verdictAt) / 1000 : 0,
    forecastRatio:
      (1000 * Number(left) * (unit === 'min' ? 60 : 1)) /
      (verdictAt - endOf(({ phase, round }) => phase === trials[0]!.phase && round === 1)),
    json: JSON.parse(stdout || '{}') as Answer,
    folder,
  };
}

function scoredTrials(folder: string): TrialRecord[] {
  const journal = join(folder, 'results/journal.jsonl');
  const lines = existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n') : [];
  return lines.map((line) => JSON.parse(line) as TrialRecord).filter(({ scored }) => scored);
}

/** The output of any other program, which must succeed. */
export async function outputOf(command: readonly string[], timeoutSeconds = 600): Promise<string> {
  const { exitCode, stdout, stderr } = await runProcess(command, { timeoutSeconds, signal });
  if (exitCode !== 0) throw new Error(`${command.join(' ')} exited with ${exitCode}.\n${stdout}${stderr}`);
  return stdout;
}

/** The targets are for nine runs of ten. */
export const isMostly = (hits: number, runs: number): boolean => hits >= 0.9 * runs;
