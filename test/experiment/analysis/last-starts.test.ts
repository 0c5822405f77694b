// What a gate makes of a server that differs only on many more connections than it is judged on.
import { gate } from './long-run-lab';

const QUICK = { pace: { requestsPerSecond: 10_000, isCpuBound: true, slowestSeconds: 0.003 } };
const REFUSING = { problems: [{ check: 'socket-errors', blame: 'arm', symptom: 'Connections were reset.' }] };

const gateWhenBusy = (withManyConnections, base = {}, flags = {}, budgetSeconds = 600) =>
  gate({ ...QUICK, ...base, withManyConnections }, flags, {}, { ...QUICK, ...base }, budgetSeconds);

test('a twin passes after one start, which is in no table', async () => {
  const result = await gateWhenBusy(() => ({}));
  expect(result).toMatchObject({ status: 0, checks: 1, connections: 256, arms: 2 });
  expect(result.text).toContain('A start on 256 connections showed no large loss.');
});

test.each([
  [
    'a smaller pool',
    { rate: () => 0.5 },
    /In 3 starts of 3, branch on 256 connections is worse: its throughput/,
    3,
  ],
  ['work for each connection', { cost: () => 1.2 }, /its server CPU per request is 1\d\d µs against/, 3],
  ['a buffer for each connection', { memoryBytes: () => 2e8 }, /its memory is 200 MB against 60 MB/, 3],
  ['a limit', REFUSING, /fails where the base does not: Connections were reset/, 3],
  ['a quiet shedder', { bodies: [{ kind: 'error', underBytes: 64, count: 1000 }] }, /an error message/, 1],
])('%s fails', async (_, changes, reason, checks) => {
  const result = await gateWhenBusy(() => changes);
  expect(result).toMatchObject({ status: 3, checks });
  expect(result.text).toMatch(reason);
});

test.each([
  [1, 3],
  [2, 0],
])('a route that comes to queue, at %d times the rate, gives status %d', async (rate, status) => {
  const routes = (p50) => () => ({
    routes: [20_000, p50].map((each, at) => ({
      name: `GET /${at}`,
      requests: 1000,
      errors: {},
      latencyUs: { p50: each, p90: each, p99: each },
    })),
  });
  const queueing = () => ({ latencies: routes(120_000), rate: () => rate });
  expect((await gateWhenBusy(queueing, { latencies: routes(300) })).status).toBe(status);
});

test('two bad starts are not enough', async () => {
  expect(await gateWhenBusy((before) => (before < 2 ? REFUSING : {}))).toMatchObject({
    status: 0,
    checks: 3,
  });
});

test('a base that cannot take them either is named, and fails nothing', async () => {
  const result = await gateWhenBusy(() => REFUSING, { withManyConnections: () => REFUSING });
  expect(result).toMatchObject({ status: 0, checks: 1 });
  expect(result.text).toContain('It could not be compared with the base on 256 connections.');
});

test('a cache that costs more until it has filled is no loss there either', async () => {
  const filling = {
    ...QUICK,
    cost: (at) => (at < 10 ? 1.5 : 0.5),
    pace: { ...QUICK.pace, hasManyKeys: true },
  };
  expect(await gate(filling, {}, {}, QUICK)).toMatchObject({ status: 0, checks: 1 });
});

test.each([
  [400, true, 100],
  [100, true, 16],
  [100, false, 200],
])('at %d req/s, CPU-bound %s, the most connections are %d', async (requestsPerSecond, isCpuBound, most) => {
  const pace = { ...QUICK.pace, requestsPerSecond, isCpuBound };
  expect((await gateWhenBusy(() => ({}), { pace })).connections).toBe(most);
});

test('--connections is taken at its word', async () => {
  expect(await gateWhenBusy(() => REFUSING, {}, { connections: 16 })).toMatchObject({ status: 0, checks: 0 });
});

test('a gate that has failed is not checked further', async () => {
  expect(await gate({ ...QUICK, cost: () => 1.1 }, {}, {}, QUICK)).toMatchObject({ status: 3, checks: 0 });
});

describe('in the local lab, where the server has had half of the CPUs', () => {
  const PARALLEL = { onAllCpus: { rate: () => 1.8 } };
  const localGate = (changes, base, flags = {}) =>
    gate({ ...QUICK, ...changes }, { lab: 'local', ...flags }, {}, { ...QUICK, ...base });

  test('a change that can no longer use the others fails', async () => {
    const { status, text } = await localGate({}, PARALLEL);
    expect([status, text]).toEqual([
      3,
      expect.stringMatching(/256 connections and all CPUs is worse: its throughput/),
    ]);
  });

  test.each([
    ['cannot take more connections', { withManyConnections: () => REFUSING }, 4],
    ['is too slow for more connections', { pace: { ...QUICK.pace, requestsPerSecond: 100 } }, 3],
  ])('also where the base %s', async (_, both, checks) => {
    expect(await localGate(both, { ...both, ...PARALLEL })).toMatchObject({
      status: 3,
      checks,
      connections: 16,
    });
  });

  test('more workers may cost more, as they answer more', async () => {
    const onAllCpus = { rate: () => 1.7, cost: () => 1.2, memoryBytes: () => 1.3e8 };
    expect(await localGate({ onAllCpus }, {})).toMatchObject({ status: 0, checks: 1 });
  });

  test.each([
    ['--server-cpus is given', {}, { serverCpus: '0' }],
    ['the load needs them', { cost: () => 0.3 }, {}],
    ['no CPU limits it', { pace: { ...QUICK.pace, isCpuBound: false } }, {}],
  ])('it keeps to its own where %s', async (_, both, flags) => {
    expect((await localGate(both, { ...both, ...PARALLEL }, flags)).status).toBe(0);
  });
});

describe('a route that waits longer on a faster server', () => {
  const paying = (p50) => ({
    latencies: () => {
      const route = (name, us, aloneUs) => ({
        ...{ name, requests: 1000, errors: {}, latencyUs: { p50: us, p90: us, p99: us } },
        single: { requests: 100, latencyUs: { p50: aloneUs } },
      });
      const routes = [route('product', 20_000, 20_000), route('pay', p50, 100_000)];
      return { routes, single: routes[0].single };
    },
  });
  const gateWith = (p50, atEqualRate) =>
    gate({ ...paying(p50), rate: () => 1.4, atEqualRate }, { connections: 16 }, {}, paying(100_000));

  test('fails if it also does at equal rates', async () => {
    const result = await gateWith(155_000, {});
    expect(result).toMatchObject({ status: 3, checks: 3 });
    expect(result.text).toMatch(
      /at [\d,]+ req\/s is worse: its p50 latency at pay is 155 ms against 100 ms\.$/,
    );
  });

  test('passes after one start if it does not', async () => {
    expect(await gateWith(155_000, paying(100_000))).toMatchObject({ status: 0, checks: 1 });
  });

  test('gets no such start for a little', async () => {
    expect(await gateWith(115_000, {})).toMatchObject({ status: 0, checks: 0 });
  });
});
