// How long turns are, and in which order they come.
import { createHash } from 'node:crypto';
import type { LoadShape } from '../../trial';

/** A turn starts with cold caches and a burst, so its lead-in is not measured. */
const LEAD_IN = { leastSeconds: 0.004, latencies: 1.5 };
const MEASURED = { leastSeconds: 0.016, latencies: 3.5, requests: 10 };
/** Longer turns cancel little noise, and servers take a long wait for a fault. */
const MAX_TURN_SECONDS = 2;
const LEAST_TURNS = 3;
/** For a trial whose length the user left open. An open loop is about its tail, which takes more requests. */
const SHORT_TRIAL = { leastSeconds: 0.3, requests: 1000, openLoopRequests: 10_000 };
/** A long warm-up comes in pieces, so that no arm waits for long. */
const WARM_UP_PIECE_SECONDS = 0.2;

/** How fast an arm answers. */
export interface Pace {
  readonly latencySeconds: number;
  readonly requestsPerSecond: number;
}

export interface Timing {
  readonly leadInSeconds: number;
  readonly measuredSeconds: number;
  /** For each arm. */
  readonly turns: number;
}

export interface TimedArm {
  readonly shape: LoadShape;
  /** Undefined until the arm, or one like it, has been measured. */
  readonly pace?: Pace;
}

export const turnSeconds = ({ leadInSeconds, measuredSeconds }: Timing): number =>
  leadInSeconds + measuredSeconds;

/** All arms get the turns that the slowest needs. `short` lets trials be shorter than their shapes say. */
export function timingFor(arms: readonly TimedArm[], short: boolean): Timing {
  const latency = Math.max(...arms.map(({ pace }) => pace?.latencySeconds ?? 0));
  const lowestRate = (ofArm: (arm: TimedArm) => number | undefined): number =>
    Math.min(...arms.map((arm) => ofArm(arm) ?? Infinity));
  const [rate, offeredRate] = [
    lowestRate(({ shape, pace }) => shape.rate ?? pace?.requestsPerSecond),
    lowestRate(({ shape }) => shape.rate),
  ];
  const least = Math.max(MEASURED.leastSeconds, MEASURED.latencies * latency, MEASURED.requests / rate);
  const asked = Math.max(...arms.map(({ shape }) => shape.durationSeconds));
  const enough = Math.max(
    SHORT_TRIAL.leastSeconds,
    SHORT_TRIAL.openLoopRequests / offeredRate,
    SHORT_TRIAL.requests / rate,
    LEAST_TURNS * least,
  );
  const seconds = short ? Math.min(asked, enough) : asked;
  const turns = Math.max(1, Math.floor(seconds / least + 1e-9));
  return {
    leadInSeconds: Math.max(LEAD_IN.leastSeconds, LEAD_IN.latencies * latency),
    measuredSeconds: Math.max(least, seconds / turns),
    turns,
  };
}

export const isTooLong = (timing: Timing): boolean =>
  turnSeconds(timing) > MAX_TURN_SECONDS || timing.turns < 2;

/**
 * The conductor's lists: a line for each turn, and an empty one whenever all arms have had equally many.
 * `warmups` has each arm's seconds, by its number.
 */
export function scheduleOf(
  timing: Timing,
  warmups: ReadonlyMap<number, number>,
  seed: string,
): { readonly 'warm-up': string; readonly turns: string } {
  const time = (seconds: number): string => `${Math.round(seconds * 1e6)}us`;
  const cycles = (name: string, count: number, turnOf: (arm: number) => string): string =>
    Array.from({ length: count }, (_, cycle) => {
      const ticket = (arm: number): string =>
        createHash('sha256').update(`${seed}/${name}/${cycle}/${arm}`).digest('hex');
      const order = [...warmups.keys()].sort((a, b) => (ticket(a) < ticket(b) ? -1 : 1));
      return `${order.map((arm) => `${arm} ${turnOf(arm)}\n`).join('')}\n`;
    }).join('');

  const turn = turnSeconds(timing);
  const pieces = Math.max(
    1,
    Math.ceil(Math.max(...warmups.values()) / Math.max(WARM_UP_PIECE_SECONDS, turn)),
  );
  return {
    'warm-up': cycles('warm-up', pieces, (arm) => `${time(Math.max(turn, warmups.get(arm)! / pieces))} 0`),
    turns: cycles(
      'turns',
      timing.turns,
      () => `${time(timing.leadInSeconds)} ${time(timing.measuredSeconds)}`,
    ),
  };
}
