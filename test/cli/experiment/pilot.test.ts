import { withEnoughConnections } from '../../../lib/cli/experiment/pilot';

/** A server that takes 50 ms for each request. */
async function connectionsFor({
  cpuSeconds = 1e-4,
  pool = Infinity,
  limit = Infinity,
  kind = 'local',
  shape,
}) {
  const tried = [];
  async function* runRound([
    {
      shape: { connections },
    },
  ]) {
    tried.push(connections);
    const rate = Math.min(Math.min(pool, connections) / 0.05, 1 / cpuSeconds);
    const result = {
      valid: connections <= limit,
      limiter: rate * cpuSeconds > 0.9 ? 'server-cpu' : 'round-trips',
      measurement: { requestsPerSecond: rate },
      series: [{ purpose: 'timed', seconds: 1, cpuSeconds: rate * cpuSeconds }],
    };
    yield { result };
  }
  const specs = ['main', 'branch'].map((server) => ({ server, shape: { connections: 16, ...shape } }));
  const chosen = await withEnoughConnections(specs, { description: { lab: { kind } }, runRound });
  return { tried, chosen: chosen.map((spec) => spec.shape.connections) };
}

beforeEach(() => jest.spyOn(process.stderr, 'write').mockReturnValue(true));
afterEach(() => jest.restoreAllMocks());

test.each([
  ['mostly waits', {}, [16, 128], 128],
  ['has four CPUs', { shape: { connections: 64 } }, [64, 256], 256],
  ['keeps half a CPU busy', { cpuSeconds: 0.0015 }, [16], 16],
  ['is CPU-bound', { cpuSeconds: 0.01 }, [16], 16],
  ['has a small pool', { pool: 20 }, [16, 128], 16],
  ['fails on more connections', { limit: 100 }, [16, 128], 16],
  ['fails anyway', { limit: 0 }, [16], 16],
  ['has many connections already', { shape: { connections: 128 } }, [], 128],
  ['has users who think', { shape: { thinkSeconds: 1 } }, [], 16],
  ['is on a real host', { kind: 'aws' }, [], 16],
])('the connections for a base that %s', async (_, server, tried, connections) => {
  expect(await connectionsFor(server)).toEqual({ tried, chosen: [connections, connections] });
});
