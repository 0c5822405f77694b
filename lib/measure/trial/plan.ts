import type { HostStatus } from '../../labs/engine/status';
import type { Host, Lab } from '../../labs/lab';
import { parseTuning, type Tuning } from '../../tuning';
import { findLoadTool, type LoadTool } from '../load-tools';
import type { ServerSpec, TrialSpec } from '../trial';
import type { Workload } from '../../workload';
import type { Equipment } from './equipment';

/** How long the checked request may take. */
const PATIENCE_SECONDS = { real: 5, emulated: 60 };
const FULL_CHECKS_EVERY = 8;
/** Leaves a server the ports that follow its own, for metrics and the like. */
const PORTS_PER_INSTANCE = 100;

/** Hosts for one arm at a time, and what is known to be on them. */
export interface Place {
  readonly lab: Lab;
  /** Which of the servers that share a host it is. The first is 0. */
  readonly instance: number;
  readonly onAllCpus?: boolean;
  /** What was last applied, while nothing has put it in doubt. The server then needs only a restart. */
  applied?: { readonly arm: string; readonly status: HostStatus; trials: number };
  clientSettings?: string;
}

/**
 * Nothing else touches an arm's own namespaces, so most of its trials in turns skip the slow checks: reading
 * the tuning back, the counters, locality and the checked requests. The load still checks every response.
 */
export const hasBriefChecks = ({ applied }: Place): boolean => (applied?.trials ?? 0) % FULL_CHECKS_EVERY > 0;

/** A trial with its names looked up. */
export interface TrialPlan {
  readonly spec: TrialSpec;
  readonly place: Place;
  readonly tuning: Tuning;
  readonly workload: Workload;
  readonly tool: LoadTool;
  readonly clients: readonly Host[];
  /** The server's. */
  readonly addresses: readonly string[];
  readonly port: number;
  readonly warmupSeconds: number;
  readonly patienceSeconds: number;
}

/** Equal for specs that need the same of the server's host. */
export const armKey = ({ tuning, server, knobs, commit, profile }: ServerSpec): string =>
  JSON.stringify([tuning, server, knobs ?? {}, commit, profile ?? false]);

export async function planTrial(spec: TrialSpec, place: Place, equipment: Equipment): Promise<TrialPlan> {
  const { lab } = place;
  const [tuning, tool] = [parseTuning(spec.tuning), findLoadTool(spec.load)];
  const workload = await equipment.workload(spec, lab.server);
  return {
    spec,
    place,
    tuning,
    tool,
    workload,
    clients: lab.clients.slice(0, spec.shape.topology?.clients),
    addresses: lab.serverAddresses.slice(0, spec.shape.topology?.interfaces),
    port: workload.port + place.instance * PORTS_PER_INSTANCE,
    warmupSeconds: Math.max(workload.warmupSeconds, spec.shape.warmupSeconds),
    patienceSeconds: PATIENCE_SECONDS[lab.identity.emulated ? 'emulated' : 'real'],
  };
}

export function originOf({ workload, addresses, port }: TrialPlan, link: number): string {
  const address = addresses[link]!;
  return `${workload.scheme}://${address.includes(':') ? `[${address}]` : address}:${port}`;
}
