// What the gate does with figures beside its metric.
import { gateLimits } from '../../../lib/cli/experiment/values';
import { gate } from './long-run-lab';

test.each([
  [
    'more requests on its slow path',
    { mean: 44_000 },
    /search is slower, with a mean latency of 44 ms against 30 ms/,
  ],
  ['a rare wait', { max: 320_000 }, /search is slower, with a worst latency of 320 ms against 90 ms/],
  [
    'stalls that only the horizon sees',
    { untimed: [6e5, 4e5, 3e5] },
    /stalls at search: .* 600 ms, against 90 ms/,
  ],
  ['two slow requests in the horizon', { untimed: [6e5, 4e5, 9e4] }, /any loss is under 2%/],
  ['a little of both', { mean: 33_000, max: 150_000 }, /any loss is under 2%/],
])('a route beside a far slower one, with %s', async (_, changes, reason) => {
  const search = { mean: 30_000, p50: 20_000, p90: 80_000, p99: 85_000, max: 90_000 };
  const pay = { mean: 5e5, p50: 5e5, p90: 5e5, p99: 5e5, max: 5e5 };
  const routesWith = (own) => ({
    slowestUs: () => 5e5,
    latencies: () => ({
      routes: Object.entries({ search: { ...search, ...own }, pay }).map(([name, latencyUs]) => ({
        name,
        requests: 1000,
        errors: {},
        latencyUs,
        untimedSlowestUs: latencyUs.untimed ?? [latencyUs.max],
      })),
    }),
  });
  expect((await gate(routesWith(changes), {}, {}, routesWith({}))).text).toMatch(reason);
});

test('a limit on memory is checked', async () => {
  const statusAt = async (limit) => (await gate({}, { slo: gateLimits(limit) })).status;
  expect([await statusAt('memory=64 MiB'), await statusAt('memory<50MB')]).toEqual([0, 3]);
  expect(() => gateLimits('memory=200')).toThrow('such as memory=200MB');
});

describe('a server that is three times as fast', () => {
  const faster = { rate: () => 3, answers: () => 3000 };

  test('may keep for each request what the base keeps', async () => {
    const keeping = (answers) => ({ keptBytes: 8000, memoryBytes: (at) => 6e7 + at * 4 * answers * 8000 });
    expect((await gate({ ...faster, ...keeping(3000) }, {}, {}, keeping(1000))).status).toBe(0);
  });

  test('may get dearer for each request as the base does', async () => {
    const scanning = (answers) => ({ cost: (at) => 1 + (at * answers ** 2) / 1e9 });
    expect((await gate({ ...faster, ...scanning(3000) }, {}, {}, scanning(1000))).status).toBe(0);
  });

  test("may not hide a rise of its own behind the machine's drift in one start", async () => {
    const drift = (at, start) => 1 + (start === 0 ? at / 1000 : 0);
    const cost = (at, start) => drift(at, start) * (0.3 + at / 2000);
    expect((await gate({ ...faster, cost }, {}, {}, { cost: drift })).text).toContain('gets dearer');
  });

  test.each([
    ['fails for a new tail', { p50: 400, p99: 70_000 }, 3],
    ['may queue more', { p50: 4000, p99: 9000 }, 0],
  ])('%s', async (_, latencyUs, status) => {
    const answering = (own) => ({
      latencies: () => ({
        latencyUs: own,
        histogram: undefined,
        single: { requests: 100, latencyUs: { p50: 100 } },
      }),
    });
    const base = answering({ p50: 1000, p99: 2000 });
    expect((await gate({ ...faster, ...answering(latencyUs) }, {}, {}, base)).status).toBe(status);
  });
});

test.each([
  ['answers sooner by itself', 50_000, 0],
  ['only jumps the queue', 100_000, 3],
])('one route queues longer because another %s', async (_, quoteAloneUs, status) => {
  const route = (name, requestsPerSecond, p50, aloneUs) => ({
    ...{ name, requestsPerSecond, requests: 1000, errors: {}, latencyUs: { p50, p90: p50, p99: p50 } },
    single: { requests: 100, latencyUs: { p50: aloneUs } },
  });
  const shop = (...routes) => ({ latencies: () => ({ connections: 16, single: routes[0].single, routes }) });
  const base = shop(route('products', 3000, 3000, 400), route('quote', 60, 110_000, 100_000));
  const change = shop(route('products', 3000, 4000, 400), route('quote', 60, 60_000, quoteAloneUs));
  expect((await gate(change, {}, {}, base)).status).toBe(status);
});

test('a loss of capacity on a noisy machine gets more time, and does not pass while it is likely', async () => {
  let starts = 0;
  const rate = (seconds) => (seconds > 2 ? 0.9 : starts++ % 2 ? 0.75 : 1.08);
  // Fewer requests at the same cost leave the CPU idle, as a lock does.
  const waiting = { rate, limiter: 'round-trips' };
  const likely = { status: 4, text: expect.stringContaining('likely') };
  expect((await gate(waiting)).status).toBe(3);
  expect(await gate(waiting, {}, {}, {}, 125)).toMatchObject(likely);
  expect((await gate({ rate })).status).toBe(3);
});

describe('arms that keep their CPUs equally busy', () => {
  const pace = { isCpuBound: true };
  const slowedWhenLong = (seconds) => (seconds > 2 ? 0.6 : 1);

  test("need no second horizon when the machine slows one's long turn", async () => {
    expect(await gate({ pace, rate: slowedWhenLong, busyCpus: () => 1 }, {}, {}, { pace })).toMatchObject({
      status: 0,
      longRounds: 1,
    });
  });

  test('still fail when one idles in its long turns', async () => {
    const idling = { pace, rate: slowedWhenLong, limiter: 'round-trips' };
    expect((await gate(idling, {}, {}, { pace })).status).toBe(3);
  });

  test('or leaves one of its two CPUs idle', async () => {
    const both = { pace, busyCpus: (rate) => 2 * rate };
    expect((await gate({ ...both, rate: slowedWhenLong }, {}, {}, both)).status).toBe(3);
  });

  test('need no second horizon when another program takes a share of their one CPU', async () => {
    expect(await gate({ pace, rate: slowedWhenLong }, {}, {}, { pace })).toMatchObject({
      status: 0,
      longRounds: 1,
    });
  });

  test('get no more time for the noise in their rates', async () => {
    const roundsWith = async (isMachine) => {
      let start = 0;
      const rate = () => (start++ % 2 ? 2 : 0.5);
      return (await gate({ pace, rate, busyCpus: (own) => (isMachine ? 1 : own) }, {}, {}, { pace })).rounds;
    };
    expect(await roundsWith(false)).toBeGreaterThan(2 * (await roundsWith(true)));
  });
});

test('a server that waits does not pass on its CPU time while its rate is unknown', async () => {
  const wildly = () => {
    let start = 0;
    return { rate: () => (start++ % 2 ? 5 : 0.2) };
  };
  expect(await gate({ ...wildly(), pace: { isCpuBound: false } })).toMatchObject({
    status: 4,
    text: expect.stringContaining('not what limits'),
  });
  expect((await gate({ ...wildly(), pace: { isCpuBound: true } })).text).not.toContain('not what limits');
});
