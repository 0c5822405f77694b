import type { Testbed, TestbedDescription } from '../../measure/testbed';
import type { TrialSpec } from '../../measure/trial';
import type { Phase } from '../design';
import type { History } from '../history';
import { JOURNAL_FORMAT, type Origin, type TrialRecord } from '../journal/records';
import type { JournalStore } from '../journal/write';
import { typeOf } from '../types';
import { secondsOfTrial } from './pace';
import { type Block, needsReboot, nextAttempt, PROFILE_ROUND, scheduleOf, type Slot } from './schedule';

/** An arm's first trial may have to build its server and its load tool. */
const BUILD_SECONDS = 900;
const ORIGIN_FACTS = /^(machineId|instanceId|kernel|driver|driverVersion|version\..*)$/;

export type Activity =
  | { readonly type: 'phase'; readonly phase: Phase; readonly pending: number }
  | { readonly type: 'reboot'; readonly tuning: string }
  | { readonly type: 'trial'; readonly slot: Slot; readonly rounds: number; readonly attempt: number }
  | { readonly type: 'measured'; readonly slot: Slot; readonly trial: TrialRecord }
  | { readonly type: 'slot-done' }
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
    const unfinished = this.history.phases.at(-1);
    if (unfinished) await this.runPhase(unfinished);
    const { design } = this.history;
    for (let phase; (phase = typeOf(design).nextPhase(design, this.history));) {
      this.store.append({ type: 'phase', ...stamp(), phase });
      this.history.phases.push(phase);
      await this.runPhase(phase);
    }
    this.store.append({ type: 'finished', ...stamp() });
  }

  private async runPhase(phase: Phase): Promise<void> {
    const blocks = scheduleOf(phase, this.history.design, (tuning) => this.testbed.bootGroup(tuning)).map(
      (block) => ({ ...block, slots: block.slots.filter((slot) => this.isPending(slot)) }),
    );
    const pending = blocks.flatMap((block) => block.slots).length;
    this.controls.onActivity?.({ type: 'phase', phase, pending });
    for (const block of blocks) {
      await this.boot(block);
      for (const slot of block.slots) await this.fill(slot, phase);
    }
  }

  private isPending(slot: Slot): boolean {
    return nextAttempt(slot, this.history) !== null;
  }

  private async boot(block: Block): Promise<void> {
    const tuning = block.slots.find((slot) => this.isPending(slot))?.arm.spec.tuning;
    if (tuning === undefined || !needsReboot(block, this.bootGroup)) return;
    this.controls.signal?.throwIfAborted();
    this.controls.onActivity?.({ type: 'reboot', tuning });
    await this.controls.hold?.(BUILD_SECONDS + this.history.lab.rebootSeconds);
    await this.testbed.reboot(tuning, this.controls.signal);
    this.bootGroup = block.bootGroup;
  }

  private async fill(slot: Slot, phase: Phase): Promise<void> {
    for (let attempt; (attempt = nextAttempt(slot, this.history));) {
      this.controls.onActivity?.({ type: 'trial', slot, rounds: phase.rounds, attempt });
      const trial = await this.measure(slot, phase, attempt);
      this.store.append(trial);
      this.history.add(trial);
      this.controls.onActivity?.({ type: 'measured', slot, trial });
    }
    this.controls.onActivity?.({ type: 'slot-done' });
  }

  private async measure({ arm, round }: Slot, phase: Phase, attempt: number): Promise<TrialRecord> {
    const { signal, hold } = this.controls;
    const scored = round !== PROFILE_ROUND;
    const spec: TrialSpec = scored ? arm.spec : { ...arm.spec, profile: true };
    const mayBuild = !scored || this.history.attempts(arm.id).length === 0;

    signal?.throwIfAborted();
    await hold?.(secondsOfTrial(spec.shape, this.history.lab) + (mayBuild ? BUILD_SECONDS : 0));
    const started = performance.now();
    const { result, files } = await this.testbed.runTrial(spec, signal);
    // Ctrl-C also reaches the load tool, and a trial that it spoiled must not use up an attempt.
    if (!result.valid) signal?.throwIfAborted();

    const number = (this.history.trials.at(-1)?.number ?? 0) + 1;
    return {
      type: 'trial',
      ...stamp(),
      number,
      phase: phase.name,
      arm: arm.id,
      round,
      attempt,
      scored,
      seconds: Math.round(performance.now() - started) / 1000,
      origin: this.origin,
      result,
      files: this.store.keep(number, files),
    };
  }
}

function originOf({ lab, hosts }: TestbedDescription): Origin {
  const brief = Object.entries(hosts).map(([name, facts]) => [
    name,
    Object.fromEntries(Object.entries(facts).filter(([key]) => ORIGIN_FACTS.test(key))),
  ]);
  return { lab: lab.kind, name: lab.name, hosts: Object.fromEntries(brief) };
}
