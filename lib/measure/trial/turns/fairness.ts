// Whether arms can take turns, from their specs and from what earlier rounds showed.
import { isDeepStrictEqual } from 'node:util';
import type { Lab } from '../../../labs/lab';
import { parseTuning, sameHostSettings } from '../../../tuning';
import { findLoadTool } from '../../load-tools';
import type { LoadShape, TrialSpec } from '../../trial';
import { isAlwaysInFlight } from './rate';
import type { TurnsTrial } from './round';
import { isTooLong, type Pace, type Timing, timingFor } from './timing';

/** Beyond this an open loop's queue takes longer than a turn to build up, and its latency would look too low. */
const OPEN_LOOP_SATURATION = 0.85;
const IDLE_CPUS = 0.05;

/** Arms that differ only in their tuning answer at about the same pace. */
const paceKey = ({
  server,
  knobs,
  commit,
  shape: { connections, rate, pipeline, churn, path },
}: TrialSpec): string => JSON.stringify([server, knobs, commit, connections, rate, pipeline, churn, path]);

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1]!;

function canShareHost(a: TrialSpec, b: TrialSpec): boolean {
  const isSameLayout = isDeepStrictEqual(a.shape.topology, b.shape.topology);
  return isSameLayout && sameHostSettings(parseTuning(a.tuning), parseTuning(b.tuning));
}

export class Fairness {
  private readonly paces = new Map<string, Pace[]>();
  private readonly obstacles = new Map<string, string>();
  private readonly measured = new Set<string>();
  private readonly hasMoved = new Set<string>();

  constructor(private readonly lab: Lab) {}

  knows(spec: TrialSpec): boolean {
    return this.paces.has(paceKey(spec));
  }

  timing(specs: readonly TrialSpec[], short: boolean): Timing {
    return timingFor(
      specs.map((spec) => ({ shape: spec.shape, pace: this.paceOf(spec) })),
      short,
    );
  }

  /** Completes "The arms could not take turns, because …". Undefined if they can. */
  obstacle(specs: readonly TrialSpec[], short: boolean): string | undefined {
    const tool = specs.find(({ load }) => !findLoadTool(load).takesTurns)?.load;
    if (tool) return `${tool} cannot pause its load`;
    if (!this.lab.copy) {
      if (!specs.every((spec) => canShareHost(spec, specs[0]!)))
        return 'they need different settings on one host';
      if ((specs[0]!.shape.topology?.clients ?? this.lab.clients.length) > 1)
        return 'the load comes from several hosts';
    }
    const found = specs.map((spec) => this.obstacles.get(paceKey(spec))).find(Boolean);
    if (found || !isTooLong(this.timing(specs, short))) return found;
    return 'too few requests are answered in a short turn';
  }

  /** `instance` is which of the servers on its host the arm was. */
  learn(spec: TrialSpec, instance: number, trial: TurnsTrial): void {
    const { saturation = 0, idleCpus = 0 } = trial;
    const key = paceKey(spec);
    // Only an arm's first trial decides, so that one disturbed round cannot change the method.
    const isFirst = !this.measured.has(key + spec.tuning);
    const pace = paceIn(trial, spec.shape);
    if (pace) this.measured.add(key + spec.tuning);
    if (pace) this.paces.set(key, [...(this.paces.get(key) ?? []), pace]);

    if (instance > 0 && pace) this.hasMoved.add(key);
    if (instance > 0 && !this.hasMoved.has(key))
      this.obstacles.set(key, 'a server could not be reached on a second port, which it gets in $PORT');
    if (isFirst && idleCpus > IDLE_CPUS) this.obstacles.set(key, 'a server uses CPU while it waits');
    if (isFirst && spec.shape.rate && saturation > OPEN_LOOP_SATURATION)
      this.obstacles.set(
        key,
        'the rate is near what the server can do, where a queue takes long to build up',
      );
  }

  private paceOf(spec: TrialSpec): Pace | undefined {
    const paces = this.paces.get(paceKey(spec));
    return (
      paces && {
        latencySeconds: median(paces.map((pace) => pace.latencySeconds)),
        requestsPerSecond: median(paces.map((pace) => pace.requestsPerSecond)),
      }
    );
  }
}

function paceIn({ outcome, slowestSeconds = [] }: TurnsTrial, { connections }: LoadShape): Pace | undefined {
  const { measurement } = outcome.result;
  if (!measurement || measurement.errors.timeout > 0) return undefined;
  const { mean, p99 } = measurement.latencyUs;
  // In a mix, a few slow requests matter more than the mean shows. A turn that is shorter than the latency
  // measures no request at all.
  const latencySeconds = mean && p99 ? Math.max(mean, p99 / 3) / 1e6 : median([...slowestSeconds]);
  if (!latencySeconds) return undefined;
  // A rate that must be counted needs more batches in a turn.
  const isCounted = !measurement.openLoop && !isAlwaysInFlight(measurement);
  return {
    latencySeconds: latencySeconds * (isCounted ? 2 : 1),
    requestsPerSecond: measurement.requestsPerSecond || connections / latencySeconds,
  };
}
