// When a loss that the first rounds point to should be proven. Only forecasts use this, and no verdict.
import type { Phase } from '../design';
import type { History } from '../history';
import { METRICS } from '../metrics';
import { EARLY_LOOK, isLoss, judgeFamily, type LogEstimate } from '../statistics';
import { mayStopEarly } from './budget';
import { metricFor } from './choice-of-metric';
import { isWellBeyond } from './gate';
import { estimateOf } from './pairs';
import { sideEffects } from './side-effects';
import { isSizedFor, LEAST_ROUNDS_TO_DECIDE } from './stopping';

/** How much a round's log ratio usually varies. It weighs as much as one round that was measured. */
const USUAL_SPREAD = 0.008;
const MOST_ROUNDS = 100;

/** The count of short rounds in all. Undefined where nothing points to a loss, or several changes are compared. */
export function roundsToProveLoss(phase: Phase, history: History): number | undefined {
  const [contrast, ...others] = phase.contrasts;
  if (!contrast || others.length > 0 || !mayStopEarly(phase, history)) return undefined;
  const { gate, margin } = history.design;
  const metric = metricFor(phase, history);
  const estimate = estimateOf(contrast, metric, history);
  const soonest = Math.max(LEAST_ROUNDS_TO_DECIDE, estimate.samples + 1);
  if (gate && sideEffects(phase, history).some(({ status }) => status === 3)) return soonest;
  const criteria = { ...METRICS[metric], margin };
  if (estimate.samples === 0 || !isLoss(Math.exp(estimate.mean), criteria)) return undefined;

  const look = { ...EARLY_LOOK, precision: phase.stopping?.precision };
  for (let rounds = soonest; rounds <= MOST_ROUNDS; rounds++) {
    const judged = { ...judgeFamily([projected(estimate, rounds)], criteria, { look })[0]!, metric };
    if (isWellBeyond(gate ? margin : 0, judged) && isSizedFor(phase, history)(judged)) return rounds;
  }
  return undefined;
}

function projected({ mean, standardError, samples }: LogEstimate, rounds: number): LogEstimate {
  const squares = samples > 1 ? (samples - 1) * samples * standardError ** 2 : 0;
  const variance = (USUAL_SPREAD ** 2 + squares) / samples;
  return { mean, standardError: Math.sqrt(variance / rounds), degreesOfFreedom: rounds - 1, samples: rounds };
}
