// On a few connections, a server that mostly waits does so little that its CPU time for each request is mostly noise,
// and its JIT takes minutes. So a local gate first tries its base on more.
import { busyCpusOf } from '../../experiment/verdict/pairs';
import type { LoadShape } from '../../measure/load-shape';
import { isPaced } from '../../measure/network';
import type { Testbed } from '../../measure/testbed';
import type { TrialResult, TrialSpec } from '../../measure/trial';
import { GUESSED_PACE } from '../../measure/trial/pace';
import { interruption } from '../interruption';
import { say } from '../output';
import { ARTICLE_CONNECTIONS } from './conditions';

/** Every gate pays for the first pilot. In the second, a busy server takes a while to accept its connections. */
const BRIEF = { warmupSeconds: 0.2, durationSeconds: 0.3 };
const SETTLED = { warmupSeconds: 1, durationSeconds: 0.7 };
/** With room for a cold JIT. */
const WAITING_CPUS = 0.35;
/** Without that growth in the rate, more connections would only queue for a pool or a limit. */
const GROWTH = { connections: 8, leastRate: 3 };

/** The first is the base. */
export async function withEnoughConnections<Spec extends TrialSpec>(
  specs: readonly Spec[],
  testbed: Testbed,
): Promise<readonly Spec[]> {
  const base = specs[0]!;
  const connections = Math.min(ARTICLE_CONNECTIONS, GROWTH.connections * base.shape.connections);
  const hasRoom = connections > GROWTH.leastRate * base.shape.connections;
  if (testbed.description.lab.kind !== 'local' || isPaced(base.shape) || !hasRoom) return specs;

  const few = await pilot(base, BRIEF, testbed);
  if (!few.valid || few.limiter !== 'round-trips' || busyCpusOf({ result: few }) > WAITING_CPUS) return specs;
  const many = await pilot(base, { ...SETTLED, connections }, testbed);
  if (!many.valid || rateOf(many) < GROWTH.leastRate * rateOf(few)) return specs;
  say(
    `The base mostly waits, so the load has ${connections} connections. --connections sets another number.`,
  );
  return specs.map((spec) => ({ ...spec, shape: { ...spec.shape, connections } }));
}

const rateOf = ({ measurement }: TrialResult): number => measurement!.requestsPerSecond;

async function pilot(base: TrialSpec, load: Partial<LoadShape>, testbed: Testbed): Promise<TrialResult> {
  const spec = { ...base, shape: { ...base.shape, ...load } };
  const options = { seed: 'pilot', isPilot: true, paces: [GUESSED_PACE], signal: interruption() };
  const results = [];
  for await (const { result } of testbed.runRound([spec], options)) results.push(result);
  return results[0]!;
}
