// Results folders from a made-up lab whose costs are known, so that a report's figures can be checked.
import { ablationDesign } from '../../lib/experiment/types/ablate/design';
import { armsOf } from '../../lib/experiment/arms';
import { compareDesign } from '../../lib/experiment/types/compare/design';
import { ladderDesign } from '../../lib/experiment/types/ladder/design';
import { runDesign } from '../../lib/experiment/types/run/design';
import { serversDesign } from '../../lib/experiment/types/servers/design';
import { runExperiment } from '../../lib/experiment/runner/experiment';
import { EXTREME, parseTuning } from '../../lib/tuning';

const SEND = 'server;main;send;entry_SYSCALL_64_[k];tcp_sendmsg_[k]';
/** Microseconds per request: the stack that spends them, and the tweak that removes them. */
const COSTS = [
  [2, 'server;main;parse'],
  [4, SEND],
  [3, `${SEND};nf_hook_slow_[k];nft_do_chain_[k]`, 'no-iptables'],
  [1, `${SEND};dev_queue_xmit_nit_[k];packet_rcv_[k]`, 'no-dhcp-tap'],
];
const SAMPLES_PER_MICROSECOND = 500;

export const CONDITIONS = {
  server: 'tunelab-server',
  load: 'tunelab-load',
  shape: { connections: 256, durationSeconds: 2, warmupSeconds: 1 },
};
export const METHOD = {
  metric: 'auto',
  margin: 0.02,
  rounds: 3,
  seed: 1,
  protocol: 'shuffled',
  profile: false,
};

const specs = (...tunings) => tunings.map((tuning) => ({ ...CONDITIONS, tuning }));

export const DESIGNS = {
  run: runDesign('9', CONDITIONS, METHOD),
  ladder: ladderDesign(EXTREME, CONDITIONS, { ...METHOD, profile: true }),
  compare: compareDesign(specs('0', '9'), { ...METHOD, profile: true }),
  ablate: ablationDesign(
    { base: '0', full: '9', tweaks: ['no-iptables', 'no-dhcp-tap'] },
    CONDITIONS,
    METHOD,
  ),
  servers: serversDesign(
    [CONDITIONS, { ...CONDITIONS, server: 'nginx' }],
    { before: '0', after: '9' },
    METHOD,
  ),
  sweep: {
    ...METHOD,
    kind: 'sweep',
    title: 'Latency against rate',
    curves: armsOf(specs('0', '9')),
    rates: [20_000, 60_000, 90_000, 140_000],
    slo: { percentile: 'p99', limitUs: 1000 },
  },
  tune: {
    ...METHOD,
    kind: 'tune',
    title: 'Search',
    base: specs('0')[0],
    groups: [['no-iptables'], ['no-dhcp-tap'], ['reno']],
    maxRisk: 'security',
    budgetTrials: 100,
    budgetSeconds: 300,
  },
};

/** `alter(outcome, spec, number)` may change each trial before the journal takes it. */
export async function simulate(design, dir, { lab = {}, facts = {}, alter = () => {} } = {}) {
  let trials = 0;
  const host = { kernel: '6.1.0', cpuModel: 'Simulated CPU', cpus: '0-1', ...facts };
  const testbed = {
    description: {
      lab: {
        kind: 'local',
        name: 'tunelab',
        emulated: false,
        sharedKernel: false,
        pricePerHour: null,
        restSeconds: 0,
        rebootSeconds: 0,
        ...lab,
      },
      hosts: { server: host, client: host },
      status: { tuning: 'stock', tweaks: [], notices: [] },
    },
    bootGroup: () => '',
    reboot: async () => {},
    restore: async () => {},
    readBack: async (spec) => outcomeOf(spec, 0).result,
    forecastRound: () => ({ method: 'whole', seconds: 1 }),
    async *runRound(specs) {
      for (const [index, spec] of specs.entries()) {
        const outcome = outcomeOf(spec, ++trials);
        alter(outcome, spec, trials);
        yield { ...outcome, index, seconds: 3 };
      }
    },
  };
  return runExperiment({ design, dir, testbed, command: [design.kind, '--rounds', '3'] });
}

function outcomeOf({ tuning, shape, profile }, number) {
  const tweaks = [...parseTuning(tuning).choices].map(([name, { choice }]) => statusOf(name, choice));
  const isOn = (tweak) => tweaks.some(({ name, choice }) => name === tweak && choice === 'on');
  const costs = COSTS.filter(([, , tweak]) => !isOn(tweak));
  const cpu = costs.reduce((sum, [time]) => sum + time, 0) * (profile ? 1 : 1 + 0.004 * Math.sin(number));
  const rate = Math.min(shape.rate ?? Infinity, 1e6 / cpu);
  const p50 = (5 * cpu) / (1.01 - (rate * cpu) / 1e6);
  const folded = costs.map(([time, stack]) => `${stack} ${time * SAMPLES_PER_MICROSECOND}\n`).join('');
  const result = {
    valid: true,
    problems: [],
    warnings: [],
    notices: [],
    measurement: {
      requests: Math.round(2 * rate),
      requestsPerSecond: rate,
      latencyUs: { p50, p90: 1.5 * p50, p99: 3 * p50, 'p99.99': 8 * p50 },
    },
    cpuUsPerRequest: { server: cpu, client: 3, total: cpu + 3 },
    limiter: rate === shape.rate ? 'offered-rate' : 'server-cpu',
    tweaks,
    settingsDigest: tweaks
      .map(({ name, choice, state }) => (state === 'unsupported' ? '' : name + choice))
      .sort()
      .join(),
    bootId: 'one',
    counters: { server: countersAt(rate), client: countersAt(rate) },
    locality: null,
  };
  return { result, files: profile ? { 'stacks.folded': Buffer.from(folded) } : {} };
}

function statusOf(name, choice) {
  if (/^no-(spectre|pti|mds|mitigations)/.test(name)) {
    return { name, choice, state: 'unsupported', reason: 'It needs a reboot.', settings: [] };
  }
  return {
    name,
    choice,
    state: choice === 'on' ? 'changed' : 'already',
    settings: [{ key: name, found: choice }],
  };
}

function countersAt(rate) {
  return {
    cpus: [0, 1].map((cpu) => ({ cpu, busy: 0.9, user: 0.2, system: 0.6, interrupt: 0.1, steal: 0.01 })),
    contextSwitchesPerSecond: 6000,
    interruptsPerSecond: 16_000,
    packetsPerSecond: { eth0: 2 * rate },
    queues: [0, 1].map((queue) => ({
      interface: 'eth0',
      queue,
      receivedPacketsPerSecond: rate / 2,
      sentPacketsPerSecond: null,
      interruptsPerSecond: { [queue]: 7000 + 2000 * queue },
    })),
    packets: 4 * rate,
    softnetDrops: 0,
    retransmits: 2,
    allowancesExceeded: {},
  };
}

/** Makes every trial a mix of two requests, whose POST takes 100 ms longer at stage 9. */
export function withRoutes({ result }, { tuning }, number) {
  const route = (name, requests, p50) => ({
    name,
    requests,
    requestsPerSecond: requests / 2,
    errors: { status: 0 },
    latencyUs: { p50, p90: 2 * p50, p99: 3 * p50, 'p99.99': 3 * p50 },
  });
  const wobble = 1 + 0.004 * Math.sin(number);
  result.measurement.routes = [
    route('GET /orders', 20_000, 2000 * wobble),
    route('POST /orders', 200, (tuning === '9' ? 105_000 : 5000) * wobble),
  ];
  result.cpuUsPerRequest.services = { postgres: 250 };
}

export const withLabel = (design, label) => ({
  ...design,
  title: label,
  arms: design.arms.map((arm) => ({ ...arm, label })),
});
