// Whether the default gate gives each planted change the right verdict, size and cause, and in time.
import { relative } from 'node:path';
import { median } from '../../lib/experiment';
import { change, interval } from '../../lib/report/format';
import { table } from '../../lib/report/terminal/table';
import { type Case, workloadPath } from './cases';
import { isMostly, outputOf, type Ratio, type Run, runTunelab, tunelab } from './command';
import { storedRatio, type TrueRatio } from './truth';

const OUTCOMES: Readonly<Record<number, string>> = { 0: 'pass', 3: 'fail', 4: 'undecided' };
/** A change that fails in every start exits with 1, as a broken lab does. */
const outcomeOf = ({ status, json }: Run, { arms }: Case): string =>
  OUTCOMES[status] ??
  (json.gate?.reasons[0]?.includes(`${arms[1]}.yaml failed in`) ? 'fail' : `exit ${status}`);
/** The causes are due this long after the verdict. */
const CAUSE_SECONDS = 30;
/** The truth has no interval, so it is given this share of the change as room, and 0.2% besides. */
const ROOM = 0.1;

/** What does not apply to the case is undefined. */
export interface Score {
  readonly isRight: boolean;
  /** A loss that passed, or anything else that failed. */
  readonly isWrong: boolean;
  readonly isInTime?: boolean;
  readonly sizeAgrees?: boolean;
  readonly causesAreRight?: boolean;
  readonly causesInTime?: boolean;
}

const expectedOf = ({ planted }: Case): string => (planted === 'loss' ? 'fail' : 'pass');
const sizeOf = ({ figure = 'cpu' }: Case, { json }: Run): Ratio | undefined =>
  json.comparisons?.[0]?.ratios[figure] ?? undefined;

function agrees(planted: Case, run: Run, { ratio, least, most }: TrueRatio): boolean {
  const size = sizeOf(planted, run);
  if (!size?.ratio) return false;
  const room = Math.exp(ROOM * Math.abs(Math.log(ratio)) + 0.002);
  return (size.low ?? size.ratio) <= most * room && (size.high ?? size.ratio) >= least / room;
}

function hasRightCauses(
  { planted, causes: expected }: Case,
  { json: { causes = [] } }: Run,
): boolean | undefined {
  if (planted === 'nothing') return causes.length === 0;
  return expected?.every(({ kind, name }) => {
    const first = causes.find((cause) => kind === 'function' || cause.kind === kind);
    return first?.kind === kind && name.test(first.name);
  });
}

export function score(planted: Case, run: Run, truth?: TrueRatio): Score {
  const got = outcomeOf(run, planted);
  const isRight = got === expectedOf(planted);
  const due = planted.dueSeconds && planted.dueSeconds + run.causeSeconds;
  return {
    isRight,
    isWrong: !isRight && (got === 'pass' || got === 'fail'),
    isInTime: due ? isRight && run.seconds <= due : undefined,
    sizeAgrees: truth && agrees(planted, run, truth),
    causesAreRight: hasRightCauses(planted, run),
    causesInTime: planted.causes && run.causeSeconds <= CAUSE_SECONDS,
  };
}

/** The first cause, and how its growth compares with the one that was planted. */
function describeCause({ causes: expected = [] }: Case, { json, causeSeconds }: Run): string {
  const [cause] = json.causes ?? [];
  if (!cause) return 'no cause';
  const growth = expected.find(({ kind }) => kind === cause.kind)?.growth;
  const size = growth ? ` ${change(cause.after / cause.before)}, planted ${change(growth)},` : '';
  return `${cause.kind} ${cause.name}${size} ${causeSeconds.toFixed(0)} s later`;
}

function describe(planted: Case, run: Run, scored: Score, truth?: TrueRatio): string {
  const flag = (isGood: boolean | undefined, word: string): string => (isGood === false ? ` ${word}` : '');
  const size = sizeOf(planted, run);
  const got = outcomeOf(run, planted);
  return [
    planted.name.padEnd(16),
    `expected ${expectedOf(planted)}, got ${got}${flag(!scored.isWrong, 'WRONG')}`,
    `${run.seconds.toFixed(0)} s${flag(!scored.isRight || scored.isInTime, 'LATE')}`,
    `${planted.figure ?? 'cpu'} ${change(size?.ratio)} (${interval(size?.low, size?.high)})`,
    `truth ${change(truth?.ratio)}${flag(scored.sizeAgrees, 'DIFFERS')}`,
    `${describeCause(planted, run)}${flag(scored.causesInTime, 'LATE')}${flag(scored.causesAreRight, 'MISNAMED')}`,
    `forecast ${change(run.forecastRatio || null)}`,
    relative('.', run.folder),
  ].join(' | ');
}

function summarise(planted: Case, runs: readonly Run[]): { row: string[]; isMet: boolean } {
  const truth = storedRatio(planted);
  const scores = runs.map((run) => score(planted, run, truth));
  const hits = (key: keyof Score): number => scores.filter((each) => each[key]).length;
  const applies = (key: keyof Score): boolean => scores[0]![key] !== undefined;
  const cell = (key: keyof Score): string => (applies(key) ? `${hits(key)}` : '-');
  const wanted = (['isRight', 'isInTime', 'sizeAgrees', 'causesAreRight', 'causesInTime'] as const).filter(
    applies,
  );
  // Twins are allowed their false alarms. A planted change is allowed no wrong verdict.
  const isMet =
    wanted.every((key) => isMostly(hits(key), runs.length)) &&
    (planted.planted === 'nothing' ? hits('causesAreRight') >= 0.95 * runs.length : hits('isWrong') === 0);
  const sizes = runs.flatMap((run) => sizeOf(planted, run)?.ratio ?? []);
  const row = [
    ...[planted.name, expectedOf(planted), cell('isRight'), cell('isWrong')],
    ...[median(runs.map(({ seconds }) => seconds)).toFixed(0), cell('isInTime')],
    ...[change(sizes.length > 0 ? median(sizes) : null), change(truth?.ratio), cell('sizeAgrees')],
    ...[cell('causesAreRight'), cell('causesInTime'), isMet ? 'met' : 'missed'],
  ];
  return { row, isMet };
}

/** Builds are not timed. */
async function buildServers(cases: readonly Case[]): Promise<void> {
  const files = new Set(cases.flatMap(({ folder, arms }) => arms.map((arm) => workloadPath(folder, arm))));
  for (const file of files) await outputOf(tunelab('apply', 'stock', '--server', file));
}

/** Answers whether every target was met. */
export async function checkGates(cases: readonly Case[], count: number, isBuilt: boolean): Promise<boolean> {
  if (!isBuilt) await buildServers(cases);
  const runs = new Map(cases.map((planted) => [planted, [] as Run[]]));
  for (let done = 0; done < count; done++)
    for (const planted of cases) {
      const servers = planted.arms.flatMap((arm) => ['--server', workloadPath(planted.folder, arm)]);
      const run = await runTunelab(planted.name, ['compare', ...servers, '--gate', ...(planted.flags ?? [])]);
      const truth = storedRatio(planted);
      console.log(describe(planted, run, score(planted, run, truth), truth));
      runs.get(planted)!.push(run);
    }
  const summaries = cases.map((planted) => summarise(planted, runs.get(planted)!));
  const head = [`${count} of each`, 'expected', 'right', 'wrong', 'median s', 'in time', 'size', 'truth'];
  const rows = summaries.map(({ row }) => row);
  console.log(`\n${table([...head, 'agrees', 'causes', 'in time', 'targets'], rows, { width: Infinity })}`);
  return summaries.every(({ isMet }) => isMet);
}
