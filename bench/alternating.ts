// Whether short turns that one host switches between find what separate long trials do.
//
//   sudo node -r ./bin/checkout/typescript.cjs bench/alternating.ts [ROUNDS [TWEAK...]]
import { shuffled } from '../lib/common/shuffled';
import { packagePath } from '../lib/common/paths';
import { percentChange } from '../lib/experiment/analysis/sentences';
import { type Metric, metricOf } from '../lib/experiment/metrics';
import { pairedEstimate, ratioOf, type RatioEstimate, welchEstimate } from '../lib/experiment/statistics';
import { localProvider } from '../lib/labs/local/provider';
import { openTestbed } from '../lib/measure/lab-testbed';
import { withTimeToSettle } from '../lib/measure/network';
import type { RoundOptions, Testbed } from '../lib/measure/testbed';
import type { LoadShape, TrialResult, TrialSpec } from '../lib/measure/trial';
import { parseNetwork } from '../lib/workload';

const [TURN_SECONDS, LONG_SECONDS, ROUND_SECONDS] = [1, 10, 20];

interface Check extends Pick<TrialSpec, 'tuning' | 'server' | 'load'> {
  readonly metric: Metric;
  readonly shape: Omit<LoadShape, 'durationSeconds' | 'warmupSeconds'>;
}

const CPU_BOUND: Check = {
  tuning: '4',
  server: 'tunelab-server',
  load: 'wrk',
  metric: 'throughput',
  shape: { connections: 64 },
};
/** Behind a network, effects are large and do not drift with the machine's speed. */
const far = (network: string, load: string, shape: Partial<LoadShape> = {}): Check => ({
  tuning: 'stock,+reno',
  server: packagePath('bench/truth/servers/node/large-page.yaml'),
  load,
  metric: 'latency',
  shape: { connections: 16, network: parseNetwork(network), ...shape },
});
const CHECKS: Readonly<Record<string, Check>> = {
  bbr: far('rtt=40ms,loss=2%', 'tunelab-load'),
  'no-idle-restart': far('rtt=40ms', 'tunelab-load', { thinkSeconds: 0.5 }),
  'fast-open': far('rtt=40ms', 'tunelab-load', { churn: true }),
  'rps=all': CPU_BOUND,
  'defer-irqs': CPU_BOUND,
};

/** So that only an arm's first round spends time on finding its warm-up. */
const learnt = new Map<TrialSpec, TrialResult['pace']>();

/** The second arm's figure over the first's, in each pass. */
async function ratiosIn(
  testbed: Testbed,
  specs: TrialSpec[],
  metric: Metric,
  options: RoundOptions,
): Promise<number[]> {
  const order = shuffled([...specs.keys()], options.seed);
  const figures = specs.map((): number[] => []);
  const paces = order.map((arm) => learnt.get(specs[arm]!));
  for await (const { index, result } of testbed.runRound(
    order.map((arm) => specs[arm]!),
    { ...options, paces },
  )) {
    if (!result.valid) throw new Error(result.problems[0]!.symptom);
    learnt.set(specs[order[index]!]!, result.pace);
    figures[order[index]!]!.push(metricOf(result, metric)!);
  }
  return figures[1]!.map((figure, pass) => figure / figures[0]![pass]!);
}

const cell = ({ ratio, low, high }: RatioEstimate): string =>
  `${percentChange(ratio)} (${percentChange(low ?? NaN)} to ${percentChange(high ?? NaN)})`;

async function rowOf(testbed: Testbed, tweak: string, rounds: number): Promise<string> {
  const { tuning, metric, shape: own, ...conditions } = CHECKS[tweak] ?? CPU_BOUND;
  const [brief = [], whole = []] = [TURN_SECONDS, LONG_SECONDS].map((durationSeconds) => {
    const shape = withTimeToSettle({ ...own, threads: 1, durationSeconds, warmupSeconds: 2 });
    return [tuning, `${tuning},+${tweak}`].map((each) => ({ ...conditions, tuning: each, shape }));
  });
  const [short, long] = [[] as number[], [] as number[]];
  for (let round = 0; round < rounds; round++) {
    const seed = `${Date.now()}`;
    const passes = { seconds: ROUND_SECONDS };
    short.push(...(await ratiosIn(testbed, brief, metric, { seed, passes })));
    long.push(
      ...(await ratiosIn(testbed, whole, metric, { seed, wholeTrialsBecause: 'they are the truth' })),
    );
  }
  const cells = [short, long].map((ratios) => cell(ratioOf(pairedEstimate(ratios.map(Math.log)))));
  const columns = [`\`${tweak}\``, metric, ...cells, cell(ratioOf(welchEstimate(long, short))), short.length];
  return `| ${columns.join(' | ')} |`;
}

async function main(rounds: number, tweaks: readonly string[]): Promise<void> {
  const lab = await localProvider.open({
    name: 'alternating',
    flags: {},
    onProgress() {},
    confirm: async () => true,
  });
  try {
    // Without copies, the arms must share one set of namespaces, as they share a real host.
    const testbed = await openTestbed({
      ...lab,
      copy: undefined,
      identity: { ...lab.identity, kind: 'ssh' },
    });
    console.log('| Setting | Figure | Alternating | Long trials | Alternating over long trials | Passes |');
    for (const tweak of tweaks) console.log(await rowOf(testbed, tweak, rounds));
  } finally {
    await lab.close();
  }
}

const [rounds = '4', ...named] = process.argv.slice(2);
void main(Number(rounds), named.length > 0 ? named : Object.keys(CHECKS));
