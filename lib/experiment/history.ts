import { isDeepStrictEqual } from 'node:util';
import type { LabIdentity } from '../labs/lab';
import type { Pace } from '../measure/schedule';
import type { ReadBack } from '../measure/trial';
import type { Arm, Design, Phase } from './design';
import type { Results, RoundKind, TrialRecord } from './journal/records';

/** An arm that has never been valid is given up after this many trials, or half as many failures of its own. */
const HOPELESS_ATTEMPTS = 6;

/** Fewer throttled trials than this share of an arm's are left out. With more, its rate is a lower bound. */
const THROTTLED_SHARE = 0.25;

/** A horizon that warmed up for this much less than a later long start measured a younger server. */
const WARMUP_SLACK_SECONDS = 8;

export interface RoundDone {
  readonly kind: RoundKind;
  /** How much of its phase's time had gone when it ended. */
  readonly elapsedSeconds: number;
}

/** Arms that differ only in their tuning warm up and answer at about the same pace. */
const paceKey = ({ server, knobs, commit, machine, shape }: Arm['spec']): string =>
  JSON.stringify([server, knobs, commit, machine, { ...shape, durationSeconds: 0, topology: null }]);

/** Trials of different arms are paired by this. */
export const sampleOf = ({ round, result }: TrialRecord): string => `${round}/${result.method?.pass ?? 1}`;

const warmupOf = ({ result }: TrialRecord): number => result.method?.schedule?.warmupSeconds ?? 0;

const isThrottled = ({ result }: TrialRecord): boolean => result.limiter === 'network-allowance';

/** What an experiment has done so far, indexed for the scheduler and the analysis. */
export class History {
  readonly phases: Phase[] = [];
  readonly trials: TrialRecord[] = [];
  /** No phase will follow, so a step that it lacks was left out. */
  isFinished = false;
  /** It ended with what it had when the announced time was up. */
  isAtCeiling = false;
  private readonly trialsByArm = new Map<string, TrialRecord[]>();
  private readonly scoredByArm = new Map<string, Map<string, TrialRecord>>();
  private readonly roundsByPhase = new Map<string, RoundDone[]>();
  private readonly longPhases = new Set<string>();
  private readonly paceKeys = new Map<string, string>();
  private readonly paces = new Map<string, Pace>();
  private readonly readBacks = new Map<string, ReadBack>();
  private readonly originals = new Map<string, string>();

  constructor(
    readonly design: Design,
    readonly lab: LabIdentity,
  ) {}

  static of({ experiment, phases, readBacks, trials, finished, atCeiling = false }: Results): History {
    const history = new History(experiment.design, experiment.testbed.lab);
    phases.forEach((phase) => history.begin(phase, readBacks));
    trials.forEach((trial) => history.add(trial));
    history.isFinished = finished;
    history.isAtCeiling = atCeiling;
    return history;
  }

  begin(phase: Phase, readBacks: Readonly<Record<string, ReadBack>> = {}): void {
    this.phases.push(phase);
    this.roundsByPhase.set(phase.name, []);
    for (const { id, spec } of phase.arms) this.paceKeys.set(id, paceKey(spec));
    for (const [arm, readBack] of Object.entries(readBacks)) this.readBacks.set(arm, readBack);
    for (const { role, from, to } of phase.contrasts) {
      // A `versus` of equal arms is an A/A run, which is wanted for its noise.
      if (role === 'versus') continue;
      const ids = [from, to].map((id) => this.measuredAs(id));
      const [first, second] = phase.arms.filter(({ id }) => ids.includes(id));
      if (first && second && this.isSameArm(first, second)) this.originals.set(second.id, first.id);
    }
  }

  add(trial: TrialRecord): void {
    this.trials.push(trial);
    if (!this.trialsByArm.has(trial.arm)) {
      this.trialsByArm.set(trial.arm, []);
      this.scoredByArm.set(trial.arm, new Map());
    }
    this.trialsByArm.get(trial.arm)?.push(trial);
    if (!trial.scored) return;
    if (trial.result.valid) this.scoredByArm.get(trial.arm)?.set(sampleOf(trial), trial);
    if (trial.result.pace) this.paces.set(this.paceKeys.get(trial.arm)!, trial.result.pace);
    const rounds = this.roundsByPhase.get(trial.phase)!;
    const { roundKind: kind = 'short', elapsedSeconds = this.secondsSpent(trial.phase) + trial.seconds } =
      trial;
    const { endedCold, needsLongStarts } = trial.result.pace ?? {};
    if (kind === 'long' || (kind === 'horizon' && (endedCold || needsLongStarts)))
      this.longPhases.add(trial.phase);
    // The article's protocol comes back to the first round for each arm.
    while (rounds.length < trial.round) rounds.push({ kind, elapsedSeconds });
    rounds.splice(trial.round - 1, Infinity, { kind, elapsedSeconds });
  }

  phase(name: string): Phase | undefined {
    return this.phases.find((phase) => phase.name === name);
  }

  /** The one that a gate and the account of the method are about. */
  judgedPhase(): Phase | undefined {
    return this.phase('main') ?? this.phases.at(-1);
  }

  readBack(arm: Arm['id']): ReadBack | undefined {
    return this.readBacks.get(arm);
  }

  /** The arm itself or, if it changes nothing on this lab, the earlier arm whose trials stand for it. */
  measuredAs(arm: Arm['id']): Arm['id'] {
    const original = this.originals.get(arm);
    return original === undefined ? arm : this.measuredAs(original);
  }

  /** Every trial of the arm: invalid ones and profiles too. */
  attempts(arm: Arm['id']): readonly TrialRecord[] {
    return this.trialsByArm.get(this.measuredAs(arm)) ?? [];
  }

  /** The trials that count: the last valid one of each round or pass that gives a sample, and not cold unless all are. */
  scored(arm: Arm['id']): TrialRecord[] {
    const valid = this.valid(arm);
    const isLong = valid.length > 0 && this.isLong(valid[0]!.phase);
    const ofKind = valid.filter(({ roundKind = 'short' }) => (roundKind !== 'short') === isLong);
    const leastWarmup = isLong ? Math.max(...ofKind.map(warmupOf)) - WARMUP_SLACK_SECONDS : 0;
    const isYoung = (trial: TrialRecord): boolean =>
      trial.roundKind === 'horizon' && warmupOf(trial) < leastWarmup;
    const warm = ofKind.filter((trial) => !trial.result.pace?.endedCold && !isYoung(trial));
    const counted = warm.length > 0 ? warm : ofKind;
    return this.isCapped(arm) ? counted : counted.filter((trial) => !isThrottled(trial));
  }

  /** Whether EC2's allowance, and not the server, sets the arm's rate. */
  isCapped(arm: Arm['id']): boolean {
    const valid = this.valid(arm);
    return valid.length > 0 && valid.filter(isThrottled).length >= THROTTLED_SHARE * valid.length;
  }

  /** The valid trials in which the arm was kept under load for the whole horizon. */
  watched(arm: Arm['id']): TrialRecord[] {
    return this.valid(arm).filter(({ roundKind = 'short' }) => roundKind !== 'short');
  }

  /** What the latest start of such an arm showed. */
  paceOf({ spec, pace }: Pick<Arm, 'spec' | 'pace'>): Pace | undefined {
    return this.paces.get(paceKey(spec)) ?? pace;
  }

  /** The trials that failed through the arm's own fault. The first release recorded no blame. */
  failures(arm: Arm['id']): TrialRecord[] {
    return this.attempts(arm).filter(
      ({ scored, result }) => scored && !result.valid && result.problems.some(({ blame }) => blame === 'arm'),
    );
  }

  /** Whether more trials of the arm would only fail too. */
  isHopeless(arm: Arm['id']): boolean {
    const failures = this.failures(arm);
    if (failures.some(({ result }) => result.problems.some(({ permanent }) => permanent))) return true;
    const attempts = this.attempts(arm);
    // Each start that fails may wait a minute, and reading back has made one already.
    const allowed = this.readBack(arm)?.problems.some(({ blame }) => blame === 'arm')
      ? 1
      : HOPELESS_ATTEMPTS / 2;
    const hasHadEnough = attempts.length >= HOPELESS_ATTEMPTS || failures.length >= allowed;
    return hasHadEnough && !attempts.some(({ result }) => result.valid);
  }

  /** Whether the two arms have the same settings on this lab. */
  readSame(a: Arm['id'], b: Arm['id']): boolean {
    if (this.measuredAs(a) === this.measuredAs(b)) return true;
    const sides = [this.scored(a), this.scored(b)];
    const digest = sides[0]?.[0]?.result.settingsDigest;
    return sides.every(
      (trials) => trials.length > 0 && trials.every(({ result }) => result.settingsDigest === digest),
    );
  }

  /** Those of the phase that have a trial. */
  rounds(phase: Phase['name']): readonly RoundDone[] {
    return this.roundsByPhase.get(phase) ?? [];
  }

  /** Whether its short rounds have proved wrong, so that only long ones give the samples. */
  isLong(phase: Phase['name']): boolean {
    return this.longPhases.has(phase);
  }

  roundsBegun(phase: Phase['name']): number {
    return this.rounds(phase).length;
  }

  /** What the rounds of the phase have taken. */
  secondsSpent(phase: Phase['name']): number {
    return this.rounds(phase).at(-1)?.elapsedSeconds ?? 0;
  }

  /** The last valid trial of each round, short or long. */
  valid(arm: Arm['id']): TrialRecord[] {
    return [...(this.scoredByArm.get(this.measuredAs(arm))?.values() ?? [])];
  }

  private isSameArm(a: Arm, b: Arm): boolean {
    const [first, second] = [a, b].map(({ id, spec }) => {
      const readBack = this.readBacks.get(id);
      // Through JSON, as in the journal, so that an undefined field equals a missing one.
      return (
        readBack?.problems.length === 0 &&
        JSON.parse(JSON.stringify({ ...spec, tuning: readBack.settingsDigest }))
      );
    });
    return Boolean(first) && isDeepStrictEqual(first, second);
  }
}
