// Memory, files, threads or a cost that keeps growing. A warm-up or a bounded cache grows too, so a far longer start has the last word.
import { trendOf } from '../../common/trend';
import { answersIn, costOf, growthOf, type Holding, inParts, type Step } from '../../measure/recording';
import { bytes, percentChange } from '../analysis/sentences';
import { mean } from '../statistics';
import { BLOAT, secondsOf, type Sign } from './faults';
import { type Leftovers, OVER_BASE, pilingUp } from './leftovers';

/** How long that start is, in horizons: where time allows, and at least. */
export const LONG_LOOK = { horizons: 4, leastHorizons: 2 };

/** A heap grows in a few steps until it has found its size. A leak grows in every part of a start. */
const LEAK = { overBase: OVER_BASE, parts: 3, leastPart: 0.15 };
/** Only rising hits lower a cost so far in one look, and they mean that a cache is on its way to being full. */
const FILLING_CACHE_FALL = Math.log(0.8);
/** From each third of a start to the next, for as many requests. A leak keeps as much for each as ever. */
const SLOWING = 0.9;
/** A table that is filled on first use comes to hold what the base has had all along. */
const CATCHING_UP = 1.25;

interface Leak {
  readonly least: number;
  /** This much needs no longer start, once the arm holds far more than its base. */
  readonly clear: number;
  /** The level that it may be levelling off towards, as a bounded cache does. */
  readonly mostBeside: (base: number, own: number) => number;
  readonly describe: (start: LongStart) => string;
}

const keptBytes = (steps: readonly Step[]): string =>
  bytes(Math.max(0, growthOf('memoryBytes', steps) / answersIn(steps)));

const countOf =
  (holding: Holding, what: string) =>
  ({ before, after }: LongStart): string =>
    `has ${levelOf(holding, after)} ${what}, against ${levelOf(holding, before)}`;

const LEAKS: Readonly<Record<Holding, Leak>> = {
  memoryBytes: {
    least: 2e6,
    clear: 5e7,
    mostBeside: (base) => Math.max(CATCHING_UP * base, base + BLOAT.leastBytes),
    describe: ({ before, after }) =>
      `keeps ${keptBytes(after)} of memory for each request, against ${keptBytes(before)}`,
  },
  openFiles: {
    least: 10,
    clear: 5000,
    mostBeside: (base, own) => Math.max(CATCHING_UP * base, 2 * own),
    describe: countOf('openFiles', 'files and sockets open or mapped'),
  },
  tasks: {
    least: 10,
    clear: 500,
    mostBeside: (base) => CATCHING_UP * base,
    describe: countOf('tasks', 'threads and zombie processes'),
  },
};

const WINDOWS = 12;
/** In each horizon. A scan of a list that grows does this long before it is a loss. */
const RISE = {
  suspected: { least: 0.012, standardErrors: 1.9 },
  shown: { least: 0.006, standardErrors: 2.5 },
  lasting: { least: 0.004, standardErrors: 1.5 },
};
/** Beyond this the ratio wanders more, while a real rise is steeper, since the arm serves more and costs less. */
const LARGE_GAIN = 2;
/** The ratio of unlike arms wanders with the machine's load, so one look can be unclear. */
const MOST_LOOKS = 2;

export interface LongStart {
  readonly before: readonly Step[];
  readonly after: readonly Step[];
  readonly leftovers: Leftovers;
  readonly endedCold: boolean;
}

interface Starts {
  readonly usual: readonly LongStart[];
  readonly looks: readonly LongStart[];
}

export function growthSigns(name: string, all: readonly LongStart[], horizonSeconds: number): Sign[] {
  const isLook = ({ after }: LongStart): boolean =>
    secondsOf(after) > ((1 + LONG_LOOK.leastHorizons) / 2) * horizonSeconds;
  const starts = { usual: all.filter((start) => !isLook(start)), looks: all.filter(isLook) };
  return [
    ...(Object.keys(LEAKS) as Holding[]).map((holding) => leakSign(holding, name, starts)),
    sharedGrowthSign(name, starts),
    leftoverSign(name, starts),
    riseSign(name, starts, horizonSeconds),
  ].filter((sign) => sign !== undefined);
}

const growing = (key: string, isClear: boolean, reason: string): Sign => ({
  key,
  isFault: true,
  isWorse: true,
  isClear,
  isOpen: true,
  needsLongLook: true,
  reason,
});

function leakSign(holding: Holding, name: string, { usual, looks }: Starts): Sign | undefined {
  const { least, clear, describe } = LEAKS[holding];
  const leaks = (start: LongStart): boolean => leaked(holding, start) > least;
  const plain = usual.find(
    (start) =>
      leaked(holding, start) > clear &&
      !levelsOff(holding, start) &&
      levelOf(holding, start.after) > LEAK.overBase * levelOf(holding, start.before),
  );
  const suspect = usual.findLast((start) => !start.endedCold && (leaks(start) || fillsUp(holding, start)));
  const start = plain ?? (suspect && (looks[0] ?? suspect));
  if (!start || !leaks(start) || (start === looks[0] && levelsOff(holding, start))) return undefined;
  const reason = `${name} ${describe(start)}, and was still growing after ${secondsOf(start.after)} s.`;
  if (start !== looks[0] || levelOf(holding, start.after) >= levelOf(holding, start.before))
    return growing(`leak ${holding}`, plain !== undefined || looks.length > 0, reason);
  const doubt =
    'It still holds less than the base, so it may only be filling what the base had from the start.';
  return {
    ...growing(`leak ${holding}`, false, `${reason} ${doubt} A longer --horizon would tell.`),
    needsLongLook: false,
    isBeyondHorizon: true,
  };
}

/** Much, and in every part. A JVM does that with any heap, and its live objects are counted instead. */
function fillsUp(holding: Holding, start: LongStart): boolean {
  return (
    growthOf(holding, start.after) > LEAKS[holding].clear &&
    isSustained(holding, start.after) &&
    !levelsOff(holding, start) &&
    start.leftovers.after.heapBytes === 0
  );
}

/** Until the base's entries begin to expire, an arm whose entries never do grows no faster. */
function sharedGrowthSign(name: string, { usual, looks }: Starts): Sign | undefined {
  if (looks.length > 0 || !usual.some((start) => !start.endedCold && fillsUp('memoryBytes', start)))
    return undefined;
  return { ...growing('filling', false, `${name} takes up ever more memory.`), isWorse: false };
}

function isSustained(holding: Holding, steps: readonly Step[]): boolean {
  const least = LEAK.leastPart * growthOf(holding, steps);
  return inParts(steps, LEAK.parts).every((part) => growthOf(holding, part) >= least);
}

const levelOf = (holding: Holding, steps: readonly Step[]): number => steps.at(-1)?.[holding] ?? 0;

/** Beyond what the base keeps for as many requests. */
function leaked(holding: Holding, { before, after }: LongStart): number {
  const growth = growthOf(holding, after);
  const usual = (growthOf(holding, before) * answersIn(after)) / answersIn(before);
  return isSustained(holding, after) && growth > LEAK.overBase * usual ? growth - Math.max(0, usual) : 0;
}

function levelsOff(holding: Holding, { before, after }: LongStart): boolean {
  // For equal numbers of requests, since the machine's speed drifts.
  const [first = 0, middle = 0, last = 0] = inParts(after, LEAK.parts).map(
    (part) => (growthOf(holding, part) * answersIn(after)) / LEAK.parts / answersIn(part),
  );
  // Where a leak hides behind a cache, the growth slows less and less.
  const slowing = Math.max(middle / first, last / middle);
  const limit = levelOf(holding, after) + (last * slowing) / (1 - slowing);
  return (
    slowing < SLOWING && limit < LEAKS[holding].mostBeside(levelOf(holding, before), levelOf(holding, after))
  );
}

function leftoverSign(name: string, { usual, looks: [look] }: Starts): Sign | undefined {
  const rises = look && risesOf(look, secondsOf(look.after));
  if (rises && Math.max(rises.rise, rises.own) < FILLING_CACHE_FALL) return undefined;
  const pile = pilingUp(
    usual.map(({ leftovers }) => leftovers),
    look?.leftovers,
  );
  return pile === undefined ? undefined : growing('leftovers', look !== undefined, `${name} ${pile}`);
}

/** Log ratios for each horizon: of the arms' ratio, and of each arm's cost. */
interface Rises {
  readonly rise: number;
  readonly standardError: number;
  readonly base: number;
  readonly own: number;
}

/** Without the first `skipped` seconds. */
function risesOf({ before, after }: LongStart, horizonSeconds: number, skipped = 0): Rises {
  const share = 1 - skipped / secondsOf(after);
  const [base = [], own = []] = [before, after].map((steps) =>
    inParts(steps.slice(-Math.round(share * steps.length)), WINDOWS).map(
      (window) => (Math.log(costOf(window)) * horizonSeconds) / (share * secondsOf(after)),
    ),
  );
  const ratios = own.map((cost, window) => cost - base[window]!);
  return { ...trendOf(ratios), base: trendOf(base).rise, own: trendOf(own).rise };
}

function exceeds(all: readonly Rises[], { least, standardErrors }: typeof RISE.shown): boolean {
  const standardError = Math.hypot(...all.map((each) => each.standardError)) / all.length;
  return mean(all.map(({ rise }) => rise)) > Math.max(least, standardErrors * standardError);
}

function riseSign(name: string, starts: Starts, horizonSeconds: number): Sign | undefined {
  // Only side by side is the ratio of two costs free of the machine's drift.
  const isPaired = ({ before, after, endedCold }: LongStart): boolean =>
    !endedCold && [before, after].every((steps) => steps[WINDOWS - 1]?.purpose === 'cost');
  const [usual, looks] = [starts.usual.filter(isPaired), starts.looks.filter(isPaired)];
  const early = usual.map((start) => risesOf(start, horizonSeconds));
  if (early.length === 0) return undefined;
  const lead = Math.max(1, Math.sqrt(costOf(usual[0]!.before) / costOf(usual[0]!.after) / LARGE_GAIN));
  if (!exceeds(early, { ...RISE.suspected, least: lead * RISE.suspected.least })) return undefined;
  const later = looks.map((look) => risesOf(look, horizonSeconds, horizonSeconds));
  const last = looks.map((look) => risesOf(look, horizonSeconds, secondsOf(look.after) / 2));
  const start = looks.at(-1) ?? usual.at(-1)!;
  const isRising = looks.length > 0 && exceeds(later, RISE.shown) && exceeds(last, RISE.lasting);
  const isOver =
    looks.length > 0 &&
    (hasOtherCause(later, early, answersIn(start.after) / answersIn(start.before)) ||
      (!isRising && (looks.length >= MOST_LOOKS || !exceeds(later, { ...RISE.shown, standardErrors: 0 }))));
  if (isOver) return undefined;
  const change = percentChange(Math.exp(risesOf(start, secondsOf(start.after)).rise));
  return growing(
    'rise',
    isRising,
    `${name} gets dearer as it runs: beside the base, its CPU per request changed by ${change} in ${secondsOf(start.after)} s, and was still rising.`,
  );
}

/** The machine's drift can look like either cause, but not in every start. */
function hasOtherCause(later: readonly Rises[], early: readonly Rises[], speedUp: number): boolean {
  const [all, rise] = [[...early, ...later], mean(later.map((each) => each.rise))];
  // Where each request makes the next dearer in both arms, the faster one is further along.
  const lead = Math.max(0, speedUp ** 2 - 1) * Math.min(...all.map(({ base }) => base));
  // Or it is the base that gets cheaper, as when a cache fills.
  const isLevel = all.every((each) => Math.abs(each.own) < each.rise / 2);
  return (lead > 0 && rise - lead <= RISE.shown.least) || isLevel;
}
