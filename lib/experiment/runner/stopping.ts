import { judgePhase } from '../analysis/comparisons';
import { isGateSettled } from '../analysis/gate';
import type { JudgedContrast } from '../analysis/types';
import { limitReached, mayStopEarly } from '../budget';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';

/** No interval decides sooner, and a failing arm should have a count worth reporting. */
const LEAST_ROUNDS_TO_DECIDE = 6;

/** Asked between two rounds. */
export function isOver(phase: Phase, history: History): boolean {
  return limitReached(phase, history) !== null || isDecided(phase, history);
}

function isDecided(phase: Phase, history: History): boolean {
  const { stopping, contrasts, name } = phase;
  if (!mayStopEarly(phase, history) || contrasts.length === 0) return false;
  const { gate, margin } = history.design;
  const isMoot = ({ from, to, parts = [] }: Contrast): boolean =>
    history.measuredAs(from) === history.measuredAs(to) ||
    [from, to, ...parts].some((arm) => history.isHopeless(arm));
  const rounds = history.roundsBegun(name);
  if (rounds > 0 && (gate ? contrasts.some(isMoot) : contrasts.every(isMoot))) return true;
  if (rounds < LEAST_ROUNDS_TO_DECIDE) return false;
  if (gate) return isGateSettled(phase, history);

  const isPrecise = ({ unchanged, ratio, high }: JudgedContrast): boolean =>
    unchanged || (ratio !== null && high !== null && high / ratio <= 1 + margin);
  const hasVerdict = ({ verdict }: JudgedContrast): boolean =>
    verdict !== 'inconclusive' && verdict !== 'invalid';
  return judgePhase(phase, history).every(
    (judged) => isMoot(judged) || (hasVerdict(judged) && (!stopping?.precise || isPrecise(judged))),
  );
}
