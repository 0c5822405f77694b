// Shares a search's time between its phases.
import { UsageError } from '../../errors';
import type { Testbed } from '../../measure/testbed';
import type { TrialSpec } from '../../measure/trial';
import { sum } from '../../sum';
import type { Design, Method, Phase } from '../design';
import type { Work } from '../experiment-type';
import type { History } from '../history';
import { median } from '../statistics';
import { MOST_ARMS_TOGETHER } from './screening';

/** No comparison in a search gets fewer, whatever the clock says. */
export const LEAST_ROUNDS = 3;
const LEAST_CONFIRMING_ROUNDS = 6;
/** A search that is decided ends sooner, so a longer default costs time only on a noisy lab. */
const LEAST_DEFAULT_SECONDS = 240;
const LEAST_RESERVED_SHARE = 0.2;

export interface SearchDesign extends Design {
  /** The tuning to start from, with the server and load. */
  readonly base: TrialSpec;
  readonly budgetSeconds: number;
  /** How many trials that is, at the pace that was expected. */
  readonly budgetTrials: number;
}

export interface SearchSize {
  /** Trials in the smallest search worth making. */
  readonly least: number;
  readonly thorough: number;
  readonly reboots: number;
}

/** The fewest that the confirmation takes. */
export function confirmingRounds({ stopping, rounds }: Method): number {
  return stopping ? LEAST_CONFIRMING_ROUNDS : rounds;
}

export function planBudget(
  { base, budgetSeconds: asked }: { readonly base: TrialSpec; readonly budgetSeconds?: number },
  { least, thorough, reboots }: SearchSize,
  { autoDuration, stopping }: Method,
  testbed: Testbed,
): Pick<SearchDesign, 'budgetSeconds' | 'budgetTrials' | 'stopping'> {
  const round = Array.from({ length: MOST_ARMS_TOGETHER }, () => base);
  const pace = testbed.forecastRound(round, { autoDuration }).seconds / round.length;
  const booting = reboots * testbed.description.lab.rebootSeconds;
  const leastSeconds = least * pace + booting;
  const budgetSeconds = asked ?? Math.max(LEAST_DEFAULT_SECONDS, thorough * pace + 2 * booting);
  if (budgetSeconds >= leastSeconds) {
    const budgetTrials = Math.round((budgetSeconds - booting) / pace);
    return { budgetSeconds, budgetTrials, stopping: stopping && { budgetSeconds, whenDecided: true } };
  }
  const needed =
    leastSeconds < 120 ? `${Math.ceil(leastSeconds)} s` : `${Math.ceil(leastSeconds / 60)} minutes`;
  throw new UsageError(`This search takes at least ${needed} here. Raise --budget, or shorten --duration.`);
}

/** All that the budget leaves after the current phase. Reboots come out of it. */
export function workLeft(
  { budgetSeconds, budgetTrials }: SearchDesign,
  history: History,
  pending: Work,
): Work {
  const booting = pending.reboots * history.lab.rebootSeconds;
  const seconds = Math.max(0, budgetSeconds - history.secondsSpent() - pending.seconds - booting);
  return { trials: Math.round((budgetTrials * seconds) / budgetSeconds), reboots: 0, seconds };
}

/** Each figure is as it was when the named phase began, so that a replay finds the same one. */
export class Budget {
  constructor(
    private readonly design: SearchDesign,
    private readonly history: History,
    /** Kept back for the final checks, so that a search cannot end on a claim that it has not confirmed. */
    private readonly reservedTrials: number,
  ) {}

  /** With the reserve. */
  allSeconds(phase: string): number {
    const spent = sum(this.phasesBefore(phase).map(({ name }) => this.history.secondsSpent(name)));
    return Math.max(0, this.design.budgetSeconds - spent);
  }

  seconds(phase: string): number {
    const reserve = Math.max(
      this.reservedTrials * this.pace(phase),
      LEAST_RESERVED_SHARE * this.design.budgetSeconds,
    );
    return Math.max(0, this.allSeconds(phase) - reserve);
  }

  trials(phase: string): number {
    return this.seconds(phase) / this.pace(phase);
  }

  /** The seconds of a trial, in the latest round. */
  pace(phase: string): number {
    const earlier = this.phasesBefore(phase).map(({ name }) => name);
    const trials = this.history.trials.filter((trial) => trial.scored && earlier.includes(trial.phase));
    const last = trials.at(-1);
    const latest = trials.filter((trial) => trial.phase === last?.phase && trial.round === last.round);
    return (
      median(latest.map(({ seconds }) => seconds)) || this.design.budgetSeconds / this.design.budgetTrials
    );
  }

  private phasesBefore(phase: string): Phase[] {
    const index = this.history.phases.findIndex(({ name }) => name === phase);
    return this.history.phases.slice(0, index < 0 ? undefined : index);
  }
}
