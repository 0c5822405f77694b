import { BuildError, messageOf, UsageError } from '../../common/errors';
import type { RoundOptions, RoundTrial, Testbed, TestbedDescription } from '../../measure/testbed';
import type { ReadBack, TrialSpec } from '../../measure/trial';
import type { Arm, Phase } from '../design';
import type { History } from '../history';
import { JOURNAL_FORMAT, type Origin, type RoundKind, type TrialRecord } from '../journal/records';
import type { JournalStore } from '../journal/write';
import { median } from '../statistics';
import { typeOf } from '../types';
import { checkSameImage } from './builds';
import { Ceiling, OutOfTime } from './ceiling';
import { ServerHosts } from './hosts';
import { armsToReadBack, attemptsIn, type Batch, batchesOf, needsReboot, pendingArms } from './schedule';
import { explainingBatches, PROFILE_ROUND, profileBatches, roundOptionsOf, specsOf } from './schedule';
import { nextRound } from '../verdict/stopping';

/** An arm's first trial may have to build its server and its load tool. */
const BUILD_SECONDS = 900;
const ORIGIN_FACTS = /^(machineId|instanceId|kernel|driver|driverVersion|version\..*)$/;

export type Activity =
  | { readonly type: 'phase'; readonly phase: Phase }
  | { readonly type: 'read-back'; readonly arm: Arm }
  | { readonly type: 'reboot'; readonly tuning: string }
  | {
      readonly type: 'measuring';
      readonly phase: Phase;
      readonly round: number;
      readonly kind: RoundKind;
      readonly history: History;
    }
  | { readonly type: 'measured'; readonly arm: Arm; readonly trial: TrialRecord }
  | { readonly type: 'lost-host'; readonly host: string; readonly reason: string }
  | { readonly type: 'ceiling' }
  | { readonly type: 'not-profiled'; readonly reason: string }
  | { readonly type: 'restore'; readonly tuning: string }
  | { readonly type: 'not-restored'; readonly advice: string };

export interface RunControls {
  readonly testbed: Testbed;
  readonly signal?: AbortSignal;
  readonly onActivity?: (activity: Activity) => void;
  /** Called before each step with how long it may take, to renew the lab's lock. */
  readonly hold?: (seconds: number) => Promise<void>;
  /** The run ends within this time, builds aside, with what it has. Default: its design alone ends it. */
  readonly ceilingSeconds?: number;
  /** Seconds from any fixed moment. Default: real time. */
  readonly clock?: () => number;
}

interface Place {
  readonly phase: Phase;
  readonly round: number;
  readonly kind: RoundKind;
  readonly host?: string;
  /** The reboots that it would take to restore the host from here. */
  readonly restoring: number;
}

export function stamp(): { format: typeof JOURNAL_FORMAT; at: string } {
  return { format: JOURNAL_FORMAT, at: new Date().toISOString() };
}

/** Makes the trials that the history lacks. A fresh experiment and a resumed one take the same path. */
export class Runner {
  hasLostHost = false;
  private readonly testbed: Testbed;
  private readonly origin: Origin;
  private readonly clock: () => number;
  /** Null when the host waits for a reboot, and so is in no group. */
  private readonly firstBootGroup: string | null;
  /** By server host, once it has been rebooted. */
  private readonly bootGroups = new Map<string | undefined, string>();
  private readonly hosts: ServerHosts;
  private readonly ceiling: Ceiling;
  private readonly bootGroupOf = (tuning: string): string => this.testbed.bootGroup(tuning);
  /** What the clock read, or would have read without a break, when the phase began. */
  private phaseStart = 0;
  private trialSeconds = 0;

  constructor(
    private readonly history: History,
    private readonly store: JournalStore,
    private readonly controls: RunControls,
  ) {
    this.testbed = controls.testbed;
    this.clock = controls.clock ?? (() => performance.now() / 1000);
    const { description } = this.testbed;
    this.origin = originOf(description);
    this.ceiling = new Ceiling(
      controls.ceilingSeconds ?? Infinity,
      this.clock,
      description.lab.rebootSeconds,
    );
    this.hosts = new ServerHosts(description.lab);
    this.firstBootGroup =
      description.status.state === 'converged' ? this.testbed.bootGroup(description.status.tuning) : null;
  }

  async run(): Promise<void> {
    const { history } = this;
    const type = typeOf(history.design);
    try {
      await this.runPhases();
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      this.controls.onActivity?.({ type: 'ceiling' });
      // A search that has not confirmed its answer has none.
      if (type.laterWork || history.trials.length === 0) return;
      history.isAtCeiling = true;
    }
    history.isFinished = true;
    this.store.append({
      type: 'finished',
      ...stamp(),
      phases: history.phases.length,
      trials: history.trials.length,
      ...(history.isAtCeiling ? { atCeiling: true } : { outcome: type.outcome?.(history.design, history) }),
    });
  }

  private async runPhases(): Promise<void> {
    const { history } = this;
    const unfinished = history.phases.at(-1);
    if (unfinished) await this.runPhase(unfinished);
    for (let planned; (planned = typeOf(history.design).nextPhase(history.design, history));) {
      this.controls.onActivity?.({ type: 'phase', phase: planned });
      const { readBacks, seconds } = await this.readBack(planned);
      const phase = seconds > 0 ? { ...planned, readBackSeconds: seconds } : planned;
      this.store.append({ type: 'phase', ...stamp(), phase, readBacks });
      history.begin(phase, readBacks);
      await this.runPhase(phase);
    }
  }

  private async readBack(phase: Phase): Promise<{ readBacks: Record<string, ReadBack>; seconds: number }> {
    const { signal, onActivity, hold } = this.controls;
    const found = new Map<string, ReadBack>();
    const built = new Set<string>();
    const times: number[] = [];
    const began = this.clock();
    // Builds are made here, where the ceiling leaves them out.
    const arms = armsToReadBack({
      ...(this.controls.ceilingSeconds && this.history.phases.length === 0 && { readBack: true }),
      ...phase,
    });
    for (const [at, arm] of arms.entries()) {
      signal?.throwIfAborted();
      onActivity?.({ type: 'read-back', arm });
      await hold?.(BUILD_SECONDS);
      const start = this.clock();
      await this.onHost(arm, 1, phase, async (host) => {
        const upcoming = (phase.mayNotBuild ? [] : arms.slice(at + 1)).filter(
          ({ spec }) => spec.machine === arm.spec.machine,
        );
        const reading = this.testbed.readBack({ ...arm.spec, host }, signal, specsOf(upcoming, 1));
        found.set(arm.id, await (phase.mayNotBuild ? reading.catch(unbuilt) : reading));
      });
      const { server, commit, load, machine } = arm.spec;
      const build = JSON.stringify([server, commit, load, machine]);
      if (built.has(build)) times.push(this.clock() - start);
      built.add(build);
    }
    signal?.throwIfAborted();
    // Builds are not charged: a server's first read-back is left out, and the median leaves out a tweak's rebuild.
    const seconds = times.length > 0 ? Math.floor(times.length * median(times)) : 0;
    this.ceiling.excuse(this.clock() - began - seconds);
    return { readBacks: Object.fromEntries(found), seconds };
  }

  private async runPhase(phase: Phase): Promise<void> {
    const { history, bootGroupOf } = this;
    this.trialSeconds = history.secondsSpent(phase.name);
    this.phaseStart = this.clock() - this.trialSeconds;
    const begun = [...history.rounds(phase.name)];
    const kindOf = (round: number): RoundKind | null =>
      begun[round - 1]?.kind ??
      (typeOf(history.design).isSettled?.(phase, history) ? null : nextRound(phase, round, history));
    for (let round = 1, kind; (kind = kindOf(round)); round++)
      for (const batch of batchesOf(phase, round, history, bootGroupOf, this.firstBootGroup))
        await this.fill(batch, phase, kind);
    for (const batch of profileBatches(phase, history, bootGroupOf)) await this.fill(batch, phase);
    for (const batch of explainingBatches(phase, history, bootGroupOf))
      await this.fill(batch, phase).catch((error: unknown) => {
        // The verdicts stand, and a note says how to get the functions.
        if (this.controls.signal?.aborted) throw error;
        const reason = error instanceof OutOfTime ? 'The time is up.' : messageOf(error);
        this.controls.onActivity?.({ type: 'not-profiled', reason });
      });
  }

  private async fill(batch: Batch, phase: Phase, kind: RoundKind = 'short'): Promise<void> {
    const pending = (): Arm[] => pendingArms(batch, phase, this.history);
    const [first] = pending();
    if (!first) return;
    await this.onHost(first, batch.round, phase, async (host) => {
      const restoring = Number(batch.bootGroup !== this.firstBootGroup);
      const place = { round: batch.round, kind, phase, host, restoring };
      if (needsReboot(batch, this.bootGroups.get(host) ?? this.firstBootGroup)) {
        this.plan(pending(), place, restoring + 1);
        await this.reboot(first.spec.tuning, host);
      }
      for (let arms = pending(); arms.length > 0; arms = pending()) await this.measure(arms, place);
    });
  }

  /** Does the work on the arm's server host for that round or, if that one fails, on another copy. */
  private async onHost(
    arm: Arm,
    round: number,
    phase: Phase,
    work: (host?: string) => Promise<void>,
  ): Promise<void> {
    for (let host; (host = this.hosts.hostFor(arm, round)) !== null;) {
      try {
        return await work(host);
      } catch (error) {
        if (
          !host ||
          error instanceof OutOfTime ||
          this.controls.signal?.aborted ||
          !this.hosts.giveUp(host, error, phase.arms)
        )
          throw error;
        const lost = { type: 'lost-host', host, reason: messageOf(error) } as const;
        this.store.append({ ...lost, ...stamp() });
        this.controls.onActivity?.(lost);
        this.hasLostHost = true;
      }
    }
  }

  private async reboot(tuning: string, host?: string): Promise<void> {
    const { signal, onActivity, hold } = this.controls;
    signal?.throwIfAborted();
    onActivity?.({ type: 'reboot', tuning });
    await hold?.(BUILD_SECONDS + this.history.lab.rebootSeconds);
    const began = this.clock();
    await this.testbed.reboot(tuning, signal, host);
    this.ceiling.noteReboot(this.clock() - began);
    this.bootGroups.set(host, this.testbed.bootGroup(tuning));
  }

  /** With as many passes as the ceiling leaves room for. Throws if there is none for the round. */
  private plan(
    arms: readonly Arm[],
    place: Place,
    reboots: number,
  ): { specs: TrialSpec[]; options: Omit<RoundOptions, 'seed'>; seconds: number } {
    const specs = specsOf(arms, place.round).map((spec) => ({ ...spec, host: place.host }));
    const { passes, ...others } = roundOptionsOf(arms, place, this.history, this.bootGroupOf);
    const options = {
      ...others,
      passes: passes && { ...passes, seconds: Math.min(passes.seconds, this.ceiling.room(reboots) - 1) },
    };
    const { seconds } = this.testbed.forecastRound(specs, options);
    this.ceiling.require(seconds, reboots);
    return { specs, options, seconds };
  }

  private async measure(arms: readonly Arm[], place: Place): Promise<void> {
    const { round, kind, phase, host } = place;
    const { history, testbed } = this;
    const { signal, onActivity, hold } = this.controls;
    const { specs, options, seconds } = this.plan(arms, place, place.restoring);
    const isNewHere = ({ id }: Arm): boolean => !history.attempts(id).some((trial) => trial.host === host);
    const mayBuild = round === PROFILE_ROUND || arms.some(isNewHere);

    signal?.throwIfAborted();
    onActivity?.({ type: 'measuring', phase, round, kind, history });
    await hold?.(seconds + (mayBuild ? BUILD_SECONDS : 0));
    const seed = `${history.design.seed}/${phase.name}/${round}`;
    const ending = AbortSignal.any([...this.ceiling.alarm(place.restoring), ...(signal ? [signal] : [])]);
    try {
      for await (const outcome of testbed.runRound(specs, { ...options, seed, signal: ending })) {
        // Ctrl-C also reaches the load tool, and a trial that it spoiled must not count against its arm.
        if (!outcome.result.valid) ending.throwIfAborted();
        const arm = arms[outcome.index]!;
        const trial = this.recordOf(outcome, arm, place);
        checkSameImage(arm, trial, history);
        this.store.append(trial);
        history.add(trial);
        onActivity?.({ type: 'measured', arm, trial });
      }
    } catch (error) {
      throw ending.aborted && !signal?.aborted ? new OutOfTime() : error;
    }
  }

  private recordOf(outcome: RoundTrial, arm: Arm, { round, kind, phase, host }: Place): TrialRecord {
    const { history } = this;
    const number = (history.trials.at(-1)?.number ?? 0) + 1;
    // The clock adds what passes between trials. It is behind only when a testbed simulates time.
    this.trialSeconds += outcome.seconds;
    const elapsed = Math.max(this.clock() - this.phaseStart, this.trialSeconds);
    return {
      type: 'trial',
      ...stamp(),
      number,
      phase: phase.name,
      arm: arm.id,
      round,
      ...(kind !== 'short' && { roundKind: kind }),
      attempt:
        attemptsIn(round, arm, history).filter(
          ({ result }) => result.method?.pass === outcome.result.method?.pass,
        ).length + 1,
      host,
      scored: round !== PROFILE_ROUND,
      seconds: toMillisecond(outcome.seconds),
      elapsedSeconds: toMillisecond(elapsed),
      origin: this.origin,
      result: outcome.result,
      files: this.store.keep(number, outcome.files),
    };
  }
}

/** An old commit's workload file can be as wrong as its code. */
function unbuilt(error: unknown): ReadBack {
  if (!(error instanceof BuildError || error instanceof UsageError)) throw error;
  const problem = { check: 'build-failed', symptom: error.message, cause: '', advice: '' };
  return { tweaks: [], settingsDigest: '', problems: [{ ...problem, blame: 'arm', permanent: true }] };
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
