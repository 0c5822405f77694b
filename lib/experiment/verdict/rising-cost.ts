// A cost that keeps growing beside the base's. A scan of a list that grows does this long before it is a loss.
import { trendOf } from '../../common/trend';
import { answersIn, costOf, inParts, type Step } from '../../measure/recording';
import { percentChange } from '../analysis/sentences';
import { mean, pairedEstimate, pValue, ratioOf } from '../statistics';
import { secondsOf, type Sign } from './faults';

const WINDOWS = 12;
/** Generous, since it only asks for a later look. */
const SUSPECTED = { rise: 0.012, standardErrors: 1.9 };
/** The later looks together. The ratio of unlike arms wanders with the machine's load, but not alike in each start. */
const SHOWN = { rise: 0.008, standardErrors: 2.5, alpha: 0.1 };
/** Noise can hide a small rise from one later look. Of a large one, a warm-up leaves little. */
const DISMISSED = { byLaterLooks: [-Infinity, 0.001, 0.005], largeRise: 0.05, shareOfLarge: 0.25 };
const STARTS_TO_EXPLAIN = 3;

type Start = readonly [before: readonly Step[], after: readonly Step[]];

/** Log ratios over one horizon: of the arms' ratio, and of each arm's cost. */
interface Rises {
  readonly rise: number;
  readonly standardError: number;
  readonly base: number;
  readonly own: number;
}

function risesOf(start: Start): Rises {
  const [base = [], own = []] = start.map((steps) =>
    inParts(steps, WINDOWS).map((window) => Math.log(costOf(window))),
  );
  const ratios = own.map((cost, window) => cost - base[window]!);
  return { ...trendOf(ratios), base: trendOf(base).rise, own: trendOf(own).rise };
}

/** From all long starts. Only side by side is the ratio of two costs free of the machine's drift. */
export function risingCost(name: string, starts: readonly Start[]): Sign | undefined {
  const paired = starts.filter((start) => start.every((steps) => steps[WINDOWS - 1]?.purpose === 'cost'));
  const all = paired.map(risesOf);
  const at = all.findIndex(
    ({ rise, standardError }) => rise > Math.max(SUSPECTED.rise, SUSPECTED.standardErrors * standardError),
  );
  if (at < 0) return undefined;
  const [[before, after], since, later] = [paired[at]!, all.slice(at), all.slice(at + 1)];
  const rise = mean(since.map((each) => each.rise));
  const laterRise = mean(later.map((each) => each.rise));
  const laterError = Math.hypot(...later.map(({ standardError }) => standardError)) / later.length;
  const isExplained = hasOtherCause(rise, all, answersIn(after) / answersIn(before));
  const isClear =
    !isExplained &&
    laterRise > Math.max(SHOWN.rise, SHOWN.standardErrors * laterError) &&
    pValue(pairedEstimate(since.map((each) => each.rise))) < SHOWN.alpha;
  const isDismissed =
    laterRise < (DISMISSED.byLaterLooks[later.length] ?? Infinity) ||
    (since[0]!.rise > DISMISSED.largeRise && laterRise < DISMISSED.shareOfLarge * since[0]!.rise) ||
    (isExplained && all.length >= STARTS_TO_EXPLAIN);
  return {
    key: 'rise',
    isFault: true,
    isWorse: true,
    isClear,
    isOpen: !isDismissed,
    mayLevelOff: true,
    reason: `${name} gets dearer as it runs: beside the base, its CPU per request changed by ${percentChange(Math.exp(rise))} in ${secondsOf(after)} s, and was still rising.`,
  };
}

/** The machine's drift can look like either cause, but not in every start. */
function hasOtherCause(rise: number, all: readonly Rises[], speedUp: number): boolean {
  // Where each request makes the next dearer in both arms, the faster one is further along.
  const lead = Math.max(0, speedUp ** 2 - 1);
  const isFurtherAlong = rise - lead * Math.min(...all.map(({ base }) => base)) <= SHOWN.rise;
  // Or it is the base that gets cheaper, as when a cache fills.
  const own = all.map((each) => each.own);
  const mostOwn =
    all.length >= STARTS_TO_EXPLAIN ? Math.log(ratioOf(pairedEstimate(own)).high!) : Math.max(...own);
  return isFurtherAlong || mostOwn < rise / 2;
}
