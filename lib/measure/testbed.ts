import type { HostFacts, HostStatus } from '../labs/engine/status';
import type { LabIdentity } from '../labs/lab';
import type { Pace, ScheduleOptions } from './schedule';
import type { ReadBack, ServerSpec, TrialMethod, TrialOutcome, TrialSpec } from './trial';

export interface TestbedDescription {
  readonly lab: LabIdentity;
  /** By host name. `machineId` tells whether two results come from the same host. */
  readonly hosts: Readonly<Record<string, HostFacts>>;
  /** What a trial uses unless told otherwise. */
  readonly defaultServer: string;
  readonly defaultLoad: string;
  /** The server's state when the testbed was opened. */
  readonly status: HostStatus;
}

export interface RoundOptions extends ScheduleOptions {
  /** Fixes the order of turns. Give each round its own. */
  readonly seed: string;
  /** Why the arms must not take turns, such as `--article`. Default: they do wherever that is fair. */
  readonly wholeTrialsBecause?: string;
  /** By spec, what earlier rounds showed of it. Without that, the round finds out as it warms up. */
  readonly paces?: readonly (Pace | undefined)[];
  readonly passes?: Passes;
  /** It is no part of an experiment, so the next trial gets all the checks of a first one. */
  readonly isPilot?: boolean;
  readonly signal?: AbortSignal;
}

/** For arms that alternate on one host. Without it, each has one turn. */
export interface Passes {
  /** They make as many passes as fit. */
  readonly seconds: number;
  /** Even those that could be alive together, since they are compared with arms of other boots. */
  readonly mustAlternate?: true;
  /** Only these go on after the first two passes. Default: all. */
  readonly undecided?: readonly number[];
}

export interface RoundTrial extends TrialOutcome {
  /** Of its spec in the round. */
  readonly index: number;
  /** Its share of the round's time, set-up included. */
  readonly seconds: number;
}

export interface RoundForecast {
  readonly method: TrialMethod['kind'];
  readonly seconds: number;
}

/** All that an experiment needs of a lab, so that a simulated one can stand in. */
export interface Testbed {
  readonly description: TestbedDescription;
  /** Equal for tunings that can share a boot of this lab. Without reboots, equal for all. */
  bootGroup(tuning: string): string;
  /** Converges to the tuning and boots afresh, whether or not a setting needs it. Default host: every server. */
  reboot(tuning: string, signal?: AbortSignal, host?: string): Promise<void>;
  /**
   * Applies the tuning and starts the server, and builds the load tool, but sends no load and never reboots.
   * Where a command is slow, the `upcoming` are read in the same one.
   */
  readBack(
    spec: ServerSpec & { readonly load?: string },
    signal?: AbortSignal,
    upcoming?: readonly ServerSpec[],
  ): Promise<ReadBack>;
  /** A guess, made without asking the hosts. */
  forecastRound(specs: readonly TrialSpec[], options: Omit<RoundOptions, 'seed'>): RoundForecast;
  /**
   * For arms on one server host. Starts every arm afresh, measures each once or in passes, and yields each trial as it ends. Whole trials run in the
   * order given. Whatever goes wrong with one arm is an invalid result; the round rejects only when a host
   * is lost, a server cannot be built or the signal fires.
   */
  runRound(specs: readonly TrialSpec[], options: RoundOptions): AsyncIterable<RoundTrial>;
  /** Brings back the tuning and server that were found, or the given ones, rebooting if that takes it. */
  restore(tuning?: string, server?: string | null): Promise<void>;
}
