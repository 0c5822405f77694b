import { sum } from '../../../sum';
import type { TuneDesign } from '../../design';
import { mostSweepTrials, type Sweep } from '../sweep/phases';
import type { History } from '../../history';
import { median } from '../../statistics';
import { screeningRows } from '../../search/screening';

export const LEAST_PRUNING_ROUNDS = 3;
export const LOW_LOAD_ROUNDS = 4;
/** A short budget merges groups, but never into fewer than these. */
export const FEWEST_SCREENED_GROUPS = 12;
const EXPECTED_SURVIVORS = 8;
const PROBE_TRIALS = 2;

type Plan = Pick<TuneDesign, 'base' | 'groups' | 'rounds' | 'slo' | 'profile'>;

/** The sweep that finds the highest rate at which each tuning holds the search's latency target. */
export function targetSweep({ base, slo }: Plan, prefix: string, tunings: readonly string[]): Sweep {
  const curves = tunings.map((tuning) => ({ id: tuning, label: tuning, spec: { ...base, tuning } }));
  return { curves, slo, rounds: 1, profile: false, prefix };
}

/** Kept back for checking the winner, so that a search cannot end on a claim it has not confirmed. */
function reservedTrials(plan: Plan): number {
  return 2 * (plan.rounds + LOW_LOAD_ROUNDS + Number(plan.profile) + sweepTrials(plan));
}

/** The smallest search worth making: one coarse screening, and a brief pruning of the best few. */
export function leastTrials(plan: Plan): number {
  const screening = screeningRows(Math.min(plan.groups.length, FEWEST_SCREENED_GROUPS)).length;
  return fixedTrials(plan) + screening + LEAST_PRUNING_ROUNDS * prunedArms(plan);
}

/** Two rounds of screening, and a pruning and a recheck with rounds to spare. */
export function thoroughTrials(plan: Plan): number {
  const screening = 2 * screeningRows(plan.groups.length).length;
  return fixedTrials(plan) + screening + 3 * LEAST_PRUNING_ROUNDS * prunedArms(plan);
}

function fixedTrials(plan: Plan): number {
  return PROBE_TRIALS + sweepTrials(plan) + reservedTrials(plan);
}

function prunedArms({ groups }: Plan): number {
  return Math.min(groups.flat().length, EXPECTED_SURVIVORS) + 1;
}

/** What the named phase and later ones may spend, at the pace that the trials before it really had. */
export function trialsLeft(design: TuneDesign, history: History, phase: string): number {
  const start = history.trials.findIndex((trial) => trial.phase === phase);
  const seconds = history.trials.slice(0, start < 0 ? undefined : start).map((trial) => trial.seconds);
  const byTime = (design.budgetSeconds - sum(seconds)) / median(seconds);
  return Math.min(design.budgetTrials - seconds.length, byTime) - reservedTrials(design);
}

function sweepTrials(plan: Plan): number {
  return plan.slo ? mostSweepTrials(targetSweep(plan, '', [plan.base.tuning])) : 0;
}
