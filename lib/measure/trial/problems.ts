import type { HostStatus } from '../../labs/engine/status';
import type { Finding, HostCounters, Problem } from '../trial';
import { countersByHost, type Evidence, percent, type Response, throttledShare } from './evidence';
import { describeFailures } from './failures';

export const THROTTLED_SHARE_LIMIT = 0.001;
const QUOTED_CHARACTERS = 120;
const LOG_LINES = 20;
/** How late the emulated network may be on average, and what share of packets it may lose by accident. */
const EMULATION_LIMITS = { shareOfRtt: 0.05, leastLateMs: 0.2, overflows: 0.0005 };

const CHECKS = [
  endedService,
  wrongResponse,
  failedClients,
  badMeasurement,
  driftedSettings,
  throttledHosts,
  lateNetwork,
];

/** Why a trial must not be averaged. */
export function findProblems(evidence: Evidence): Problem[] {
  const problems = CHECKS.flatMap((check) => check(evidence));
  const first = problems.find(({ blame }) => blame === 'arm');
  const log = evidence.server.log?.trim().split('\n').slice(-LOG_LINES).join('\n');
  const ending = log ? `Its log ends:\n${log}` : 'Its log is empty.';
  return problems.map((each) => (each === first ? { ...each, cause: `${each.cause} ${ending}` } : each));
}

/** Why an arm could not be measured at all. */
export function startProblems({
  state,
  reason = '',
  serverFailure = reason,
  tuning,
  tweaks,
}: HostStatus): Problem[] {
  if (state !== 'failed') return [];
  const failed = tweaks.filter((tweak) => tweak.state === 'failed');
  // A server that is not running fails the tweaks that are its options, so only the host's settings tell.
  const isServer = failed.every(({ settings }) =>
    settings.every(({ kind, state }) => kind === 'server' || state !== 'failed'),
  );
  if (isServer) {
    const [headline = '', ...log] = serverFailure.split('\n');
    const symptom = `The server failed to start: ${headline.replace(/ The end of its log:$/, '')}`;
    const cause = log.length > 0 ? `Its log ends:\n${log.join('\n')}` : 'It left no log.';
    const advice = 'Correct the server or its workload file.';
    return [{ check: 'start-failed', blame: 'arm', symptom, cause, advice }];
  }
  return [
    {
      check: 'tuning-failed',
      blame: 'arm',
      permanent: true,
      symptom: `The tuning ${tuning} could not be applied.`,
      cause: reason,
      advice: `Leave out ${failed.map(({ name }) => name).join(', ')}.`,
    },
  ];
}

/** A server can be much faster without its database. The end of the server itself shows in its answers. */
function endedService({ server: { ended = [] } }: Evidence): Problem[] {
  return ended
    .filter((name) => name !== 'server')
    .map((name) => ({
      check: 'service-ended',
      blame: 'arm',
      symptom: `The service ${name} ended under the load.`,
      cause: 'It crashed, ran out of memory or was told to stop.',
      advice: 'Find what ends it, or lower --connections.',
    }));
}

function wrongResponse({ server: { responses }, expect }: Evidence): Problem[] {
  if (!responses) return [];
  const describe = ({ status, body, error }: Response): string | undefined => {
    if (status === 0) return `got no answer (${error.trim()})`;
    if (status !== expect.status) return `returned ${status}; expected ${expect.status}`;
    if (body.includes(expect.body ?? '')) return undefined;
    return `got ${JSON.stringify(body.slice(0, QUOTED_CHARACTERS))}, without ${JSON.stringify(expect.body)}`;
  };
  const when = describe(responses.before) ? 'before' : 'after';
  const fault = describe(responses[when]);
  if (!fault) return [];
  return [
    {
      check: 'wrong-response',
      blame: 'arm',
      symptom: `GET ${expect.path} ${when} the load ${fault}.`,
      cause:
        when === 'before'
          ? 'The server does not answer as its workload expects.'
          : 'The server died, hung or broke under the load.',
      advice: "Read the server's log. Correct the server or the workload's `expect`, or lower --connections.",
    },
  ];
}

function failedClients({ clients }: Evidence): Problem[] {
  return clients
    .filter(({ measurement }) => !measurement)
    .map(({ name, failure }) => ({
      check: 'client-lost',
      blame: 'lab',
      symptom: `The ${name} gave no result: ${failure}`,
      cause: 'Its load tool failed or the host was lost, so its share of the load is missing.',
      advice: 'Check the lab with `tunelab doctor`.',
    }));
}

function badMeasurement({ measurement, onlyRequest, hasStalled }: Evidence): Problem[] {
  if (!measurement) return [];
  const { status, body = 0, ...lost } = measurement.errors;
  const isAnswered = Object.values(lost).every((count) => count === 0);
  if (status + body > 0 || !isAnswered) {
    return [
      {
        check: isAnswered ? 'wrong-responses' : 'socket-errors',
        blame: 'arm',
        symptom: describeFailures(measurement, onlyRequest),
        cause: isAnswered
          ? 'The server gave wrong answers under load.'
          : 'The server refused, closed or ignored connections.',
        advice: "Read the server's log, and try fewer --connections.",
      },
    ];
  }
  if (measurement.requests === 0 || hasStalled) {
    const cause = 'The server hung, or answers more slowly than the trial lasts.';
    return [
      {
        check: 'no-requests',
        blame: hasStalled ? 'lab' : 'arm',
        symptom: hasStalled ? 'A stall outlasted its turn, so turns get longer.' : 'No request completed.',
        cause,
        advice: 'Try a longer --duration.',
      },
    ];
  }
  if (measurement.valid) return [];
  return [
    {
      check: measurement.openLoop ? 'generator-behind' : 'load-invalid',
      blame: 'lab',
      symptom: `The load tool rejected its own run: ${measurement.problems.join('; ')}.`,
      cause: 'It could not send the load as it was asked to.',
      advice: measurement.openLoop
        ? 'Lower --rate, or give the client more CPUs.'
        : 'If this keeps happening, try another --load.',
    },
  ];
}

function driftedSettings({ server: { before, after = before } }: Evidence): Problem[] {
  const readings = ({ tweaks, bootId }: HostStatus): Map<string, string> =>
    new Map([
      ['boot id', bootId],
      ...tweaks.flatMap(({ name, settings }) =>
        settings.map(({ key, found }) => [`${name}: ${key}`, found] as const),
      ),
    ]);
  const now = readings(after);
  return [...readings(before)]
    .filter(([setting, found]) => now.get(setting) !== found)
    .slice(0, 1)
    .map(([setting, found]) => ({
      check: 'setting-drifted',
      blame: 'lab',
      symptom: `${setting} read "${found}" before the load and "${now.get(setting) ?? ''}" after it.`,
      cause: 'Something else on the server changed it, or the server ended.',
      advice: 'Find it with `tunelab status` and `tunelab logs`, and stop it.',
    }));
}

function lateNetwork({ shape, network }: Evidence): Problem[] {
  if (!shape.network || !network) return [];
  const { shareOfRtt, leastLateMs, overflows } = EMULATION_LIMITS;
  const isLate = network.lateMs > Math.max(leastLateMs, shareOfRtt * shape.network.rttMs);
  if (!isLate && network.overflows <= overflows * network.packets) return [];
  return [
    {
      check: 'network-behind',
      blame: 'lab',
      symptom: isLate
        ? `The emulated network delivered packets ${network.lateMs.toFixed(2)} ms late on average.`
        : `The emulated network had no room for ${network.overflows} packets.`,
      cause: 'The client lacked the CPU time to keep up, so the path was worse than the one asked for.',
      advice: 'Use fewer --connections or a lower rate in --network, stop other work, or run as root.',
    },
  ];
}

/** A closed loop's rate is still a lower bound, and its CPU time is right. An open loop measures only latency. */
function throttledHosts(evidence: Evidence): Problem[] {
  if (evidence.shape.rate === undefined) return [];
  return countersByHost(evidence)
    .filter(([, counters]) => throttledShare(counters) > THROTTLED_SHARE_LIMIT)
    .map(([name, counters]) => ({ ...describeThrottling(name, counters), blame: 'lab' }));
}

export function describeThrottling(host: string, counters: HostCounters): Finding {
  const allowances = Object.entries(counters.allowancesExceeded).filter(([, count]) => count > 0);
  const names = allowances.map(([name]) => name).join(', ');
  return {
    check: 'allowance-exceeded',
    symptom: `EC2 held back ${percent(throttledShare(counters))} of the ${host}'s packets (${names}).`,
    cause: "The load is beyond the instance type's network allowance, or its burst credit is spent.",
    advice: 'Deploy a larger type with -c serverType= or -c clientType=, or lower --rate.',
  };
}
