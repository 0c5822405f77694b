import type { JudgedContrast } from '../analysis/types';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { RoundKind } from '../journal/records';
import { METRICS } from '../metrics';
import { isLoss, type Judgement } from '../statistics';
import { hasTimeFor, mayStopEarly, spareLoadSeconds, spendingOf } from './budget';
import { awaitsLongStarts } from './cold-loss';
import { judgePhase } from './comparisons';
import { doShortStartsDisagree } from './drift';
import { spinSign } from './faults';
import { canPassEarly, isGateLost, wantsLongRound, wantsOvertime } from './gate';
import { LONG_LOOK } from './growth';
import { longRunOf } from './horizon';

/** No interval decides sooner, and a failing arm should have a count worth reporting. */
export const LEAST_ROUNDS_TO_DECIDE = 3;
/** Short starts may never agree, as when the cost comes in lumps. A loss that they show within a minute needs no horizon. */
const HORIZON_DUE = {
  'cold loss': { rounds: 0, seconds: 0 },
  decided: { rounds: 4, seconds: 0 },
  open: { rounds: 4, seconds: 25 },
  'near loss': { rounds: 8, seconds: 60 },
};
/** A timer strikes at the same age in every start, so more short ones would only agree on a wrong size. */
const PAUSED_STARTS = 2;
/** A change is worth quoting once its interval reaches no further than this part of it, or two margins. */
const QUOTABLE = { share: 0.5, margins: 2 };

/** What kind of round this one should be; null when the phase is over. */
export function nextRound(phase: Phase, round: number, history: History): RoundKind | null {
  if (!phase.stopping && !phase.horizonSeconds) return round <= phase.rounds ? 'short' : null;
  const spent = spendingOf(phase, history);
  const progress = progressOf(phase, history);
  if (progress === 'lost' || phase.arms.every(({ id, stage }) => stage?.needs ?? history.isHopeless(id)))
    return null;
  // Without a host left, a round leaves no trial.
  if (round > spent.shortRounds + spent.longRounds + 1) return null;
  const { next, needsLongLook } = longRunOf(phase, history);
  const hasLongTime = hasTimeFor('long', phase, spent);
  if (hasLongTime && longerBySeconds(phase, history) > 0) return 'horizon';
  const settling = hasLongTime && (next === 'long' || !needsLongLook) ? next : undefined;
  if (spent.isLong) {
    const isOpen = progress !== 'decided' && (!spent.hasEnoughLong || wantsLongRound(phase, history));
    return settling || (isOpen && hasLongTime) ? 'long' : null;
  }

  const hasTime = (): boolean =>
    hasTimeFor('short', phase, spent) ||
    (hasTimeFor('overtime', phase, spent) && wantsOvertime(phase, history));
  const isOver = progress === 'decided' || !hasTime();
  if (phase.horizonSeconds && spent.longRounds === 0) {
    const { rounds, seconds } = HORIZON_DUE[progress];
    const isLumpy =
      spent.shortRounds >= HORIZON_DUE.open.rounds &&
      phase.contrasts.some((contrast) => doShortStartsDisagree(contrast, history));
    const isDue = (spent.shortRounds >= rounds || isLumpy) && spent.seconds >= seconds;
    return isOver || (phase.stopping && (isDue || hasSignsForHorizon(phase, history))) ? 'horizon' : 'short';
  }
  return settling ?? (isOver ? null : 'short');
}

/** More short starts would tell nothing of an arm that pauses or spins. */
function hasSignsForHorizon({ arms, contrasts }: Phase, history: History): boolean {
  const hasSpun = (contrast: Contrast): boolean => {
    const [from, to] = [contrast.from, contrast.to].map((arm) => history.attempts(arm)[0]);
    return Boolean(from && to && spinSign(contrast.label, from, to, history));
  };
  return (
    arms.some((arm) => (history.paceOf(arm)?.pauses?.starts ?? 0) >= PAUSED_STARTS) || contrasts.some(hasSpun)
  );
}

/** How far the next long start outlasts the horizon. Zero where nothing grows, or too little time is left to tell. */
export function longerBySeconds(phase: Phase, history: History): number {
  const { horizonSeconds } = phase;
  const { next, needsLongLook } = longRunOf(phase, history);
  if (!horizonSeconds || !needsLongLook) return 0;
  const spent = spendingOf(phase, history);
  // The long rounds that are due anyway may show a loss, and save the look.
  const areLongRoundsDue = spent.isLong ? spent.longRoundsLeft > 0 : next === 'long';
  if (areLongRoundsDue && ['near loss', 'cold loss'].includes(progressOf(phase, history))) return 0;
  const spare = spareLoadSeconds(phase, spent);
  return spare < (LONG_LOOK.leastHorizons - 1) * horizonSeconds
    ? 0
    : Math.min(spare, (LONG_LOOK.horizons - 1) * horizonSeconds);
}

/** Whether a horizon would only check that a loss is not that of a cold server. */
export const isLostUnlessCold = (phase: Phase, history: History): boolean =>
  progressOf(phase, history) === 'cold loss';

/** Whether a change's interval is narrow enough to stop at. */
export function isSizedFor({ stopping }: Phase, { design: { margin } }: History) {
  return ({ unchanged, ratio, high }: Judgement & { readonly unchanged?: boolean }): boolean => {
    if (unchanged || ratio === null || high === null) return Boolean(unchanged);
    const enough = Math.max(
      QUOTABLE.margins * Math.log1p(margin),
      QUOTABLE.share * Math.abs(Math.log(ratio)),
    );
    return Math.log(high / ratio) <= (stopping?.precise ? Math.log1p(margin) : enough);
  };
}

/** A loss needs no horizon, and so ends the phase. */
function progressOf(phase: Phase, history: History): 'lost' | keyof typeof HORIZON_DUE {
  const { contrasts, name } = phase;
  if (!mayStopEarly(phase, history) || contrasts.length === 0) return 'open';
  const { gate, margin } = history.design;
  const isMoot = ({ from, to, parts = [] }: Contrast): boolean =>
    history.measuredAs(from) === history.measuredAs(to) ||
    [from, to, ...parts].some((arm) => history.isHopeless(arm));
  const rounds = history.roundsBegun(name);
  if (rounds > 0 && (gate ? contrasts.some(isMoot) : contrasts.every(isMoot))) return 'lost';
  if (rounds < LEAST_ROUNDS_TO_DECIDE) return 'open';

  const judged = judgePhase(phase, history).filter((each) => !isMoot(each));
  const isSized = isSizedFor(phase, history);
  const isDecided = (each: JudgedContrast): boolean =>
    each.verdict !== 'inconclusive' &&
    each.verdict !== 'invalid' &&
    (isSized(each) || Boolean(each.failures));
  if (
    gate
      ? isGateLost(phase, history, isSized)
      : judged.every((each) => each.verdict === 'worse' && isDecided(each))
  )
    return awaitsLongStarts(phase, history) ? 'cold loss' : 'lost';
  if (gate ? canPassEarly(phase, history) : judged.every(isDecided)) return 'decided';
  return judged.some(({ ratio, metric }) => isLoss(ratio, { ...METRICS[metric], margin }))
    ? 'near loss'
    : 'open';
}
