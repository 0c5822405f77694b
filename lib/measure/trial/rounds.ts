import { isDeepStrictEqual } from 'node:util';
import { settle } from '../../common/settle';
import { sum } from '../../common/sum';
import { applyTuning } from '../../labs/engine';
import type { HostStatus } from '../../labs/engine/status';
import { LAB_KINDS } from '../../labs/kinds';
import type { Lab } from '../../labs/lab';
import { parseTuning, sameHostSettings } from '../../tuning';
import { planAlternation } from '../alternation';
import { findLoadTool } from '../load-tools';
import { secondsOf } from '../schedule';
import type { RoundForecast, RoundOptions, RoundTrial } from '../testbed';
import type { ReadBack, ServerSpec, TrialMethod, TrialSpec } from '../trial';
import { clashOf, excuse } from './clashes';
import type { Equipment } from './equipment';
import { digestSettings } from './judge';
import { GUESSED_PACE } from './pace';
import { runPasses } from './passes';
import { Places } from './places';
import { armKey, type Place, planTrial, type TrialPlan } from './plan';
import { startProblems } from './problems';
import { Rest } from './rest';
import { mustLearn, Round, scheduleFor, suitSideBySide } from './round';
import { startedStatus, tryTunings } from './server-side';

/** How many servers may be alive at once. */
const MAX_BATCH = 16;
/** A guess at how long a first warm-up takes to show that it is over. */
const LEARNING_SECONDS = 4;

type Options = Omit<RoundOptions, 'seed'>;

/** Measures rounds of arms on a lab with one server: alive together where they can be, or else alternating. */
export class Rounds {
  readonly places: Places;
  private readonly rest: Rest;
  private readAhead = new Map<string, HostStatus>();

  constructor(
    private readonly lab: Lab,
    private readonly equipment: Equipment,
    onProgress: (message: string) => void,
  ) {
    this.places = new Places(lab);
    this.rest = new Rest(lab.identity, onProgress);
  }

  async readBack(
    spec: ServerSpec & { readonly load?: string },
    signal?: AbortSignal,
    upcoming: readonly ServerSpec[] = [],
  ): Promise<ReadBack> {
    const tool = spec.load && findLoadTool(spec.load).name;
    if (tool) await settle(this.lab.clients.map((host) => this.equipment.program(host, tool, signal)));
    await this.equipment.localityMeter(signal);
    await this.equipment.program(this.lab.server, 'tunelab-record', signal);
    // Installing it is a build. If that fails, the probe says so.
    if (spec.ring && !this.lab.copy)
      await this.lab.server.run(['tunelab-host', 'tool', 'bpftrace'], { timeoutSeconds: 900, signal });
    const place = (await this.places.assign([spec]))[0]!;
    const status = await (this.lab.copy
      ? this.readCopy(spec, place, signal)
      : this.readHost([spec, ...upcoming], place, signal));
    return { tweaks: status.tweaks, settingsDigest: digestSettings(status), problems: startProblems(status) };
  }

  private async readCopy(spec: ServerSpec, place: Place, signal?: AbortSignal): Promise<HostStatus> {
    if (place.applied?.arm === armKey(spec)) return place.applied.status;
    const { server } = place.lab;
    const { hostServer } = await this.equipment.workload(spec, server);
    const options = { server: hostServer, reboot: 'never', signal } as const;
    place.applied = undefined;
    const status = (await applyTuning({ ...place.lab, clients: [] }, spec.tuning, options))[server.name]!;
    await server.run(['tunelab-host', 'server', 'stop'], { signal });
    if (status.state === 'converged') place.applied = { arm: armKey(spec), status, trials: 0 };
    return status;
  }

  /** Gives the first one's status, and keeps the others' until they are asked for. */
  private async readHost(
    specs: readonly ServerSpec[],
    place: Place,
    signal?: AbortSignal,
  ): Promise<HostStatus> {
    const key = armKey(specs[0]!);
    if (!this.readAhead.has(key)) {
      await this.lab.approve?.(specs.map(({ tuning }) => tuning));
      const arms = [];
      for (const spec of specs)
        arms.push({ ...spec, server: (await this.equipment.workload(spec, this.lab.server)).hostServer });
      const found = await tryTunings(this.lab.server, arms, signal);
      this.readAhead = new Map(specs.map((spec, at) => [armKey(spec), startedStatus({ place }, found[at]!)]));
    }
    return this.readAhead.get(key)!;
  }

  forecast(specs: readonly TrialSpec[], options: Options): RoundForecast {
    if (this.alternates(specs, options)) {
      const { leastSeconds } = planAlternation(specs, {
        ...options,
        passes: options.passes && { seconds: 0 },
      });
      const isLearning = specs.some((spec, arm) => mustLearn([spec], [options.paces?.[arm]]));
      const least =
        leastSeconds + this.travelSeconds * (isLearning ? 3 : 1) + (isLearning ? LEARNING_SECONDS : 0);
      return { method: 'turns', seconds: Math.max(least + this.rest.seconds, options.passes?.seconds ?? 0) };
    }
    const batches = this.batchesOf(specs, options);
    const seconds = batches.map((batch) => {
      const [own, paces] = [batch.map((arm) => specs[arm]!), batch.map((arm) => options.paces?.[arm])];
      const isSideBySide = this.lab.identity.sharedKernel && suitSideBySide(own);
      const schedule = scheduleFor(own, paces, { ...this.scheduling(options), isSideBySide });
      const starting = sum(paces.map((pace) => (pace ?? GUESSED_PACE).startSeconds));
      const overhead = LAB_KINDS[this.lab.identity.kind].trialOverheadSeconds + this.rest.seconds;
      return (
        secondsOf(schedule, batch.length) +
        starting +
        overhead +
        (mustLearn(own, paces) ? LEARNING_SECONDS : 0)
      );
    });
    return { method: batches.some(({ length }) => length > 1) ? 'turns' : 'whole', seconds: sum(seconds) };
  }

  async *run(specs: readonly TrialSpec[], options: RoundOptions): AsyncIterable<RoundTrial> {
    await this.lab.approve?.(specs.map(({ tuning }) => tuning));
    this.readAhead.clear();
    if (this.alternates(specs, options)) {
      const started = performance.now();
      const plans: TrialPlan[] = [];
      for (const spec of specs)
        plans.push(await planTrial(spec, (await this.places.assign([spec]))[0]!, this.equipment));
      if (!plans.some(({ workload }) => workload.logIn)) {
        await this.rest.take(options.signal);
        const left =
          (options.passes?.seconds ?? 0) - this.travelSeconds - (performance.now() - started) / 1000;
        const trials = await runPasses(plans, this.equipment, options, left);
        this.rest.learn(trials);
        const seconds = (performance.now() - started) / 1000 / trials.length;
        return yield* trials.map((trial) => ({ ...trial, seconds }));
      }
      options = {
        ...options,
        wholeTrialsBecause: 'they need different settings on one host, and a login after each start',
      };
    }
    const batches = this.batchesOf(specs, options);
    const reason = specs.length > 1 ? this.obstacle(specs, options) : undefined;
    for (const [number, batch] of batches.entries()) {
      const started = performance.now();
      await this.rest.take(options.signal);
      const places = await this.places.assign(batch.map((arm) => specs[arm]!));
      const plans: TrialPlan[] = [];
      for (const [at, arm] of batch.entries())
        plans.push(await planTrial(specs[arm]!, places[at]!, this.equipment));
      const method: TrialMethod =
        batch.length > 1
          ? { kind: 'turns', batch: batches.length > 1 ? number : undefined }
          : { kind: 'whole', reason };
      const paces = batch.map((arm) => options.paces?.[arm]);
      const outcomes = await new Round(plans, this.equipment, {
        ...options,
        ...this.scheduling(options),
        paces,
      }).run(method);
      this.rest.learn(outcomes);
      if (options.isPilot) for (const { applied } of places) if (applied) applied.trials = 0;
      const seconds = (performance.now() - started) / 1000 / batch.length;
      const clash = clashOf(plans, outcomes, paces.includes(undefined));
      for (const [at, outcome] of outcomes.entries())
        yield { ...(clash ? excuse(outcome, clash) : outcome), index: batch[at]!, seconds };
    }
  }

  /** Arms that cannot be alive together on one host. A horizon or a profile needs each for long, and by itself. */
  private alternates(specs: readonly TrialSpec[], options: Options): boolean {
    if (
      this.lab.copy ||
      options.wholeTrialsBecause ||
      options.horizonSeconds ||
      specs.some(({ profile }) => profile)
    )
      return false;
    return options.passes?.mustAlternate ?? (specs.length > 1 && this.obstacle(specs, options) !== undefined);
  }

  /** Alternating takes half of the commands that a whole trial does. */
  private get travelSeconds(): number {
    return LAB_KINDS[this.lab.identity.kind].trialOverheadSeconds / 2;
  }

  /** Of about equal and even sizes, so that neighbours in the order stay together. */
  private batchesOf(specs: readonly TrialSpec[], options: Options): number[][] {
    const arms = [...specs.keys()];
    if (this.obstacle(specs, options)) return arms.map((arm) => [arm]);
    const count = Math.ceil(arms.length / MAX_BATCH);
    const size = 2 * Math.ceil(arms.length / count / 2);
    return Array.from({ length: count }, (_, batch) => arms.slice(batch * size, (batch + 1) * size));
  }

  /** Completes "The arms could not take turns, because …". Undefined if they can. */
  private obstacle(
    specs: readonly TrialSpec[],
    { wholeTrialsBecause, paces = [] }: Options,
  ): string | undefined {
    const known = wholeTrialsBecause ?? paces.find((pace) => pace?.aloneBecause)?.aloneBecause;
    if (known || this.lab.copy) return known;
    const tool = specs.find(({ load }) => !findLoadTool(load).takesTurns)?.load;
    if (tool) return `${tool} cannot pause its load`;
    return specs.every((spec) => canShareHost(spec, specs[0]!))
      ? undefined
      : 'they need different settings on one host';
  }

  /** Where a command takes seconds, short trials would be nearly all set-up. */
  private scheduling(options: Options): Options {
    return { ...options, autoDuration: options.autoDuration && this.lab.copy !== undefined };
  }
}

function canShareHost(a: TrialSpec, b: TrialSpec): boolean {
  const isSameLayout = isDeepStrictEqual(a.shape.topology, b.shape.topology);
  return isSameLayout && sameHostSettings(parseTuning(a.tuning), parseTuning(b.tuning));
}
