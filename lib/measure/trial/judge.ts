import { createHash } from 'node:crypto';
import type { HostStatus } from '../../labs/engine/status';
import { goodputOf } from '../measurement';
import type { Limiter, TrialResult } from '../trial';
import { countersByHost, type Evidence, saturationOf, throttledShare } from './evidence';
import { findProblems, startProblems, THROTTLED_SHARE_LIMIT } from './problems';
import { CLIENT_BUSY_LIMIT, findWarnings } from './warnings';

const SATURATED = 0.9;
const OFFERED_RATE_MET = 0.98;
/** Headers take some of a link's rate. */
const LINK_FULL = 0.85;

export function judgeTrial(evidence: Evidence, notices: readonly string[] = []): TrialResult {
  const { server, measurement } = evidence;
  const problems = findProblems(evidence);
  return {
    valid: problems.length === 0,
    problems,
    warnings: findWarnings(evidence),
    measurement,
    cpuUsPerRequest: evidence.cpuUsPerRequest,
    network: evidence.network,
    limiter: findLimiter(evidence),
    tweaks: server.before.tweaks,
    settingsDigest: digestSettings(server.before),
    bootId: server.before.bootId,
    ...(server.before.image && { image: server.before.image }),
    counters: Object.fromEntries(countersByHost(evidence)),
    locality: server.locality?.locality ?? null,
    notices: [...new Set([...server.before.notices, ...notices])],
  };
}

/** The result of an arm whose tuning could not be applied, or whose server did not start. */
export function judgeFailedStart(status: HostStatus): TrialResult {
  const { tweaks, bootId, notices } = status;
  const figures = { measurement: null, cpuUsPerRequest: null, limiter: null, counters: {}, locality: null };
  return {
    valid: false,
    problems: startProblems(status),
    warnings: [],
    ...figures,
    tweaks,
    settingsDigest: digestSettings(status),
    bootId,
    notices,
  };
}

function findLimiter(evidence: Evidence): Limiter | null {
  const { server, clients, measurement, shape } = evidence;
  if (!measurement?.requests || !server.load) return null;
  if (countersByHost(evidence).some(([, host]) => throttledShare(host) > THROTTLED_SHARE_LIMIT))
    return 'network-allowance';
  if (shape.rate && measurement.requestsPerSecond >= shape.rate * OFFERED_RATE_MET) return 'offered-rate';
  if ((goodputOf(measurement) ?? 0) > LINK_FULL * (shape.network?.bitsPerSecond || Infinity))
    return 'network-rate';

  // When both are saturated the client is named: a faster server could not show it.
  const client = Math.max(...clients.map(saturationOf));
  if (client > SATURATED) return 'client-cpu';
  if (server.load.saturation > SATURATED) return 'server-cpu';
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
