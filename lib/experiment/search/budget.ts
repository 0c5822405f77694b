// Shares a search's time between its phases.
import { UsageError } from '../../common/errors';
import type { Testbed } from '../../measure/testbed';
import type { TrialSpec } from '../../measure/trial';
import { secondsUsed } from '../verdict/budget';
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
const LONGEST_DEFAULT_SECONDS = 3600;

export interface SearchDesign extends Design {
  /** The tuning to start from, with the server and load. */
  readonly base: TrialSpec;
  readonly budgetSeconds: number;
  /** Its part for the comparisons of far.ts. Absent from the designs of releases that made none. */
  readonly farSeconds?: number;
  /** How many trials that is, at the pace that was expected. */
  readonly budgetTrials: number;
  /** Where the user set no budget on a free lab: it grows to hold this many trials, at the pace that is found. */
  readonly wantedTrials?: number;
}

export interface SearchSize {
  /** Trials in the smallest search worth making. */
  readonly least: number;
  readonly thorough: number;
  readonly reboots: number;
  /** Of the budget, for the comparisons of far.ts. */
  readonly farShare: number;
}

/** The fewest that the confirmation takes. */
export function confirmingRounds({ stopping, rounds }: Method): number {
  return stopping ? LEAST_CONFIRMING_ROUNDS : rounds;
}

export function planBudget(
  { base, budgetSeconds: asked }: { readonly base: TrialSpec; readonly budgetSeconds?: number },
  { least, thorough, reboots, farShare }: SearchSize,
  { autoDuration, stopping, horizonSeconds = 0 }: Method,
  testbed: Testbed,
): Pick<
  SearchDesign,
  'budgetSeconds' | 'farSeconds' | 'budgetTrials' | 'wantedTrials' | 'stopping' | 'hasCeiling'
> {
  const round = Array.from({ length: MOST_ARMS_TOGETHER }, () => base);
  const pace = testbed.forecastRound(round, { autoDuration }).seconds / round.length;
  const { rebootSeconds, pricePerHour } = testbed.description.lab;
  const booting = reboots * rebootSeconds;
  const leastSeconds = least * pace + booting + 2 * horizonSeconds;
  const budgetSeconds =
    asked ?? Math.max(LEAST_DEFAULT_SECONDS, thorough * pace + 2 * booting) / (1 - farShare);
  if (budgetSeconds >= leastSeconds) {
    const budgetTrials = Math.round((budgetSeconds - booting) / pace);
    return {
      budgetSeconds,
      farSeconds: farShare * budgetSeconds,
      budgetTrials,
      wantedTrials: asked === undefined && pricePerHour === null && horizonSeconds > 0 ? least : undefined,
      // A search's first rounds and its confirmation run whatever the clock says, and a slow start makes them long.
      ...(asked !== undefined && { hasCeiling: true }),
      stopping: stopping && { budgetSeconds, whenDecided: true, precision: stopping.precision },
    };
  }
  const needed =
    leastSeconds < 120 ? `${Math.ceil(leastSeconds)} s` : `${Math.ceil(leastSeconds / 60)} minutes`;
  const otherFix = autoDuration ? 'search fewer tweaks or knob values' : 'leave out --duration';
  throw new UsageError(`This search takes at least ${needed} here. Raise --budget, or ${otherFix}.`);
}

/** The probe's last round shows what a start and a warm-up really cost. */
function budgetOf(
  { budgetSeconds, wantedTrials = 0, horizonSeconds = 0 }: SearchDesign,
  history: History,
): number {
  const pace = history.rounds('probe').length > 1 ? (history.attempts('probe/base').at(-1)?.seconds ?? 0) : 0;
  return Math.max(
    budgetSeconds,
    Math.min(LONGEST_DEFAULT_SECONDS, wantedTrials && wantedTrials * pace + 2 * horizonSeconds),
  );
}

/** All that the budget leaves after the current phase. Reboots come out of it. */
export function workLeft(design: SearchDesign, history: History, pending: Work): Work {
  const [budgetSeconds, { budgetTrials }] = [budgetOf(design, history), design];
  const booting = pending.reboots * history.lab.rebootSeconds;
  const seconds = Math.max(
    0,
    budgetSeconds - secondsUsed(history.phases, history) - pending.seconds - booting,
  );
  return { trials: Math.round((budgetTrials * seconds) / budgetSeconds), reboots: 0, seconds };
}

/** It sees only the phases that the search has passed, so that a replay makes the same choices. */
export class Budget {
  private passed: readonly Phase[] = [];
  private readonly farPhases: string[] = [];
  private isFarOver = false;

  constructor(
    private readonly design: SearchDesign,
    private readonly history: History,
    /** Kept back for the final checks, so that a search cannot end on a claim that it has not confirmed. */
    private readonly reservedTrials: number,
  ) {}

  /** Counts this phase as spent, and all before it. */
  pass(phase: string | undefined): void {
    const { phases } = this.history;
    this.passed = phases.slice(0, phases.findIndex(({ name }) => name === phase) + 1);
  }

  passFar(phase: string): void {
    this.farPhases.push(phase);
    this.pass(phase);
  }

  /** Hands what they have left to the other steps. */
  endFar(): void {
    this.isFarOver = true;
  }

  /** What is left for the comparisons of far.ts, which no other step may take. */
  get farSeconds(): number {
    if (this.isFarOver) return 0;
    const phases = this.passed.filter(({ name }) => this.farPhases.includes(name));
    return Math.max(0, (this.design.farSeconds ?? 0) - secondsUsed(phases, this.history));
  }

  /** What is left, with the reserve. */
  get allSeconds(): number {
    const left = budgetOf(this.design, this.history) - secondsUsed(this.passed, this.history);
    return Math.max(0, left - this.farSeconds);
  }

  get seconds(): number {
    const reserve = Math.max(
      this.reservedTrials * this.pace + 2 * (this.design.horizonSeconds ?? 0),
      LEAST_RESERVED_SHARE * this.design.budgetSeconds,
    );
    return Math.max(0, this.allSeconds - reserve);
  }

  get trials(): number {
    return this.seconds / this.pace;
  }

  /** The seconds of a trial, in the latest round. */
  get pace(): number {
    const names = this.passed.map(({ name }) => name).filter((name) => !this.farPhases.includes(name));
    const trials = this.history.trials.filter(
      (trial) => trial.scored && !trial.roundKind && names.includes(trial.phase),
    );
    const last = trials.at(-1);
    const latest = trials.filter((trial) => trial.phase === last?.phase && trial.round === last.round);
    return (
      median(latest.map(({ seconds }) => seconds)) || this.design.budgetSeconds / this.design.budgetTrials
    );
  }
}
