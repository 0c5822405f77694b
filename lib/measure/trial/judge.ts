import { createHash } from 'node:crypto';
import type { HostStatus } from '../../labs/engine/status';
import { sumOf } from '../counters/samples';
import type { CpuUse, Limiter, TrialResult } from '../trial';
import { busiest, countersByHost, type Evidence, throttledShare } from './evidence';
import { findProblems, THROTTLED_SHARE_LIMIT } from './problems';
import { CLIENT_BUSY_LIMIT, findWarnings } from './warnings';

const SATURATED = 0.9;
const OFFERED_RATE_MET = 0.98;

export function judgeTrial(evidence: Evidence, notices: readonly string[] = []): TrialResult {
  const { server, measurement } = evidence;
  const problems = findProblems(evidence);
  return {
    valid: problems.length === 0,
    problems,
    warnings: findWarnings(evidence),
    measurement,
    cpuUsPerRequest: cpuPerRequest(evidence),
    limiter: findLimiter(evidence),
    tweaks: server.before.tweaks,
    settingsDigest: digestSettings(server.before),
    bootId: server.before.bootId,
    counters: Object.fromEntries(countersByHost(evidence)),
    locality: server.locality?.locality ?? null,
    notices: [...new Set([...server.before.notices, ...notices])],
  };
}

function cpuPerRequest({
  server,
  clients,
  measurement,
  sharedKernel,
}: Evidence): TrialResult['cpuUsPerRequest'] {
  if (!measurement?.requests || !server.counters || clients.some(({ counters }) => !counters)) return null;
  const cost = (cpus: readonly CpuUse[]): number => {
    // Hosts on one kernel may be given the same CPU, which must count once.
    const distinct = sharedKernel ? [...new Map(cpus.map((use) => [use.cpu, use])).values()] : cpus;
    return (sumOf(distinct.map(({ busy }) => busy)) * 1e6) / measurement.requestsPerSecond;
  };
  const clientCpus = clients.flatMap(({ counters }) => counters?.cpus ?? []);
  return {
    server: cost(server.counters.cpus),
    client: cost(clientCpus),
    total: cost([...server.counters.cpus, ...clientCpus]),
  };
}

function findLimiter(evidence: Evidence): Limiter | null {
  const { server, clients, measurement, shape } = evidence;
  if (!measurement?.requests || !server.counters) return null;
  if (countersByHost(evidence).some(([, host]) => throttledShare(host) > THROTTLED_SHARE_LIMIT))
    return 'network-allowance';
  if (shape.rate && measurement.requestsPerSecond >= shape.rate * OFFERED_RATE_MET) return 'offered-rate';

  // When both are saturated the client is named: a faster server could not show it.
  const client = Math.max(...clients.map(({ counters }) => busiest(counters?.cpus)));
  if (client > SATURATED) return 'client-cpu';
  if (busiest(server.counters.cpus) > SATURATED) return 'server-cpu';
  return client > CLIENT_BUSY_LIMIT ? 'client-cpu' : 'round-trips';
}

/** Only what differs from the untouched host counts, whichever tweak asked for it. */
export function digestSettings({ tweaks }: HostStatus): string {
  const lines = tweaks
    .flatMap(({ settings }) => settings)
    .filter(({ state }) => state === 'changed' || state === 'pending-reboot')
    .map(({ kind, key, state, wanted, found }) => `${kind}\t${key}\t${state === 'changed' ? found : wanted}`);
  return createHash('sha256').update(lines.sort().join('\n')).digest('hex').slice(0, 16);
}
