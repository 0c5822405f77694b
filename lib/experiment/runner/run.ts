import type { RoundTrial, Testbed, TestbedDescription } from '../../measure/testbed';
import type { ReadBack } from '../../measure/trial';
import type { Arm, Phase } from '../design';
import type { History } from '../history';
import { JOURNAL_FORMAT, type Origin, type TrialRecord } from '../journal/records';
import type { JournalStore } from '../journal/write';
import { typeOf } from '../types';
import { armsToReadBack, attemptsIn, type Batch, batchesOf, needsReboot, pendingArms } from './schedule';
import { PROFILE_ROUND, profileBatches, roundOptionsOf, specsOf } from './schedule';
import { isOver } from './stopping';

/** An arm's first trial may have to build its server and its load tool. */
const BUILD_SECONDS = 900;
const ORIGIN_FACTS = /^(machineId|instanceId|kernel|driver|driverVersion|version\..*)$/;

export type Activity =
  | { readonly type: 'phase'; readonly phase: Phase }
  | { readonly type: 'read-back'; readonly arm: Arm }
  | { readonly type: 'reboot'; readonly tuning: string }
  | { readonly type: 'measuring'; readonly phase: Phase; readonly round: number; readonly history: History }
  | { readonly type: 'measured'; readonly arm: Arm; readonly trial: TrialRecord }
  | { readonly type: 'restore'; readonly tuning: string };

export interface RunControls {
  readonly testbed: Testbed;
  readonly signal?: AbortSignal;
  readonly onActivity?: (activity: Activity) => void;
  /** Called before each step with how long it may take, to renew the lab's lock. */
  readonly hold?: (seconds: number) => Promise<void>;
}

export function stamp(): { format: typeof JOURNAL_FORMAT; at: string } {
  return { format: JOURNAL_FORMAT, at: new Date().toISOString() };
}

/** Makes the trials that the history lacks. A fresh experiment and a resumed one take the same path. */
export class Runner {
  private readonly testbed: Testbed;
  private readonly origin: Origin;
  /** Null when the host waits for a reboot, and so is in no group. */
  private bootGroup: string | null;
  /** What `seconds()` was, or would have been without a break, when the phase began. */
  private phaseStart = 0;
  private trialSeconds = 0;

  constructor(
    private readonly history: History,
    private readonly store: JournalStore,
    private readonly controls: RunControls,
  ) {
    this.testbed = controls.testbed;
    const { description } = this.testbed;
    this.origin = originOf(description);
    this.bootGroup =
      description.status.state === 'converged' ? this.testbed.bootGroup(description.status.tuning) : null;
  }

  async run(): Promise<void> {
    const { history } = this;
    const unfinished = history.phases.at(-1);
    if (unfinished) await this.runPhase(unfinished);
    for (let phase; (phase = typeOf(history.design).nextPhase(history.design, history));) {
      this.controls.onActivity?.({ type: 'phase', phase });
      const readBacks = await this.readBack(armsToReadBack(phase));
      this.store.append({ type: 'phase', ...stamp(), phase, readBacks });
      history.begin(phase, readBacks);
      await this.runPhase(phase);
    }
    this.store.append({
      type: 'finished',
      ...stamp(),
      phases: history.phases.length,
      trials: history.trials.length,
    });
  }

  private async readBack(arms: readonly Arm[]): Promise<Record<string, ReadBack>> {
    const { signal, onActivity, hold } = this.controls;
    const found: [string, ReadBack][] = [];
    for (const arm of arms) {
      signal?.throwIfAborted();
      onActivity?.({ type: 'read-back', arm });
      await hold?.(BUILD_SECONDS);
      found.push([arm.id, await this.testbed.readBack(arm.spec, signal)]);
    }
    signal?.throwIfAborted();
    return Object.fromEntries(found);
  }

  private async runPhase(phase: Phase): Promise<void> {
    const { history } = this;
    const bootGroupOf = (tuning: string): string => this.testbed.bootGroup(tuning);
    this.trialSeconds = history.secondsSpent(phase.name);
    this.phaseStart = seconds() - this.trialSeconds;
    const begun = history.roundsBegun(phase.name);
    for (let round = 1; round <= phase.rounds; round++) {
      if (phase.stopping && round > begun && isOver(phase, history)) break;
      for (const batch of batchesOf(phase, round, history, bootGroupOf)) await this.fill(batch, phase);
    }
    for (const batch of profileBatches(phase, history, bootGroupOf)) await this.fill(batch, phase);
  }

  private async fill(batch: Batch, phase: Phase): Promise<void> {
    let arms = pendingArms(batch, phase, this.history);
    if (arms[0] && needsReboot(batch, this.bootGroup)) await this.reboot(arms[0].spec.tuning);
    for (; arms.length > 0; arms = pendingArms(batch, phase, this.history))
      await this.measure(arms, batch.round, phase);
  }

  private async reboot(tuning: string): Promise<void> {
    const { signal, onActivity, hold } = this.controls;
    signal?.throwIfAborted();
    onActivity?.({ type: 'reboot', tuning });
    await hold?.(BUILD_SECONDS + this.history.lab.rebootSeconds);
    await this.testbed.reboot(tuning, signal);
    this.bootGroup = this.testbed.bootGroup(tuning);
  }

  private async measure(arms: readonly Arm[], round: number, phase: Phase): Promise<void> {
    const { history, testbed } = this;
    const { signal, onActivity, hold } = this.controls;
    const [specs, options] = [specsOf(arms, round), roundOptionsOf(phase, history.design)];
    const mayBuild = round === PROFILE_ROUND || arms.some(({ id }) => history.attempts(id).length === 0);

    signal?.throwIfAborted();
    onActivity?.({ type: 'measuring', phase, round, history });
    await hold?.(testbed.forecastRound(specs, options).seconds + (mayBuild ? BUILD_SECONDS : 0));
    const seed = `${history.design.seed}/${phase.name}/${round}`;
    for await (const outcome of testbed.runRound(specs, { ...options, seed, signal })) {
      // Ctrl-C also reaches the load tool, and a trial that it spoiled must not count against its arm.
      if (!outcome.result.valid) signal?.throwIfAborted();
      const arm = arms[outcome.index]!;
      const trial = this.recordOf(outcome, arm, round, phase);
      this.store.append(trial);
      history.add(trial);
      onActivity?.({ type: 'measured', arm, trial });
    }
  }

  private recordOf(outcome: RoundTrial, arm: Arm, round: number, phase: Phase): TrialRecord {
    const { history } = this;
    const number = (history.trials.at(-1)?.number ?? 0) + 1;
    // The clock adds what passes between trials. It is behind only when a testbed simulates time.
    this.trialSeconds += outcome.seconds;
    const elapsed = Math.max(seconds() - this.phaseStart, this.trialSeconds);
    return {
      type: 'trial',
      ...stamp(),
      number,
      phase: phase.name,
      arm: arm.id,
      round,
      attempt: attemptsIn(round, arm, history).length + 1,
      scored: round !== PROFILE_ROUND,
      seconds: toMillisecond(outcome.seconds),
      elapsedSeconds: toMillisecond(elapsed),
      origin: this.origin,
      result: outcome.result,
      files: this.store.keep(number, outcome.files),
    };
  }
}

function seconds(): number {
  return performance.now() / 1000;
}

function toMillisecond(value: number): number {
  return Math.round(value * 1000) / 1000;
}

function originOf({ lab, hosts }: TestbedDescription): Origin {
  const brief = Object.entries(hosts).map(([name, facts]) => [
    name,
    Object.fromEntries(Object.entries(facts).filter(([key]) => ORIGIN_FACTS.test(key))),
  ]);
  return { lab: lab.kind, name: lab.name, hosts: Object.fromEntries(brief) };
}
