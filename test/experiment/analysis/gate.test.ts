import { checkGateCanPass, gateMethodOf } from '../../../lib/cli/experiment/gate';
import { gateLimits } from '../../../lib/cli/experiment/values';
import { analyse } from '../../../lib/experiment';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import {
  CONDITIONS,
  histogramOf,
  invalidBecause,
  normalSource,
  overSeeds,
  shareOf,
  simulate,
  simulatedLab,
  untilDecided,
} from '../../rigs/simulated-lab';

function designOf(flags, seconds = 100) {
  const shape = { ...CONDITIONS.shape, rate: flags.rate };
  const specs = ['main', 'branch'].map((server) => ({ ...CONDITIONS, shape, server, tuning: 'stock' }));
  return compareDesign(specs, untilDecided(seconds, { ...flags, ...gateMethodOf({ gate: true, ...flags }) }));
}

const gate = async (lab, flags = {}, seconds?) =>
  analyse(
    await simulate(designOf(flags, seconds), simulatedLab({ turns: true, processNoise: 0.02, ...lab })),
  );
const branchAt = (ratio) => ({ capacityFactor: ({ server }) => (server === 'branch' ? ratio : 1) });

/** 38 GETs and 2 POSTs in each trial. The POST of the branch takes `extraUs` longer. */
function mix(extraUs) {
  const normal = normalSource(1);
  const partOf = (requests, us) => ({
    requests,
    latencyUs: { p50: us, p99: us },
    histogram: histogramOf([[us, requests]]),
  });
  const routeOf = (name, requests, us) => ({
    name,
    requestsPerSecond: requests / 0.4,
    errors: {},
    ...partOf(requests, us),
  });
  return ({ server }) => {
    const [get, post] = [1000, 5000].map((us) => us * Math.exp(0.03 * normal()));
    const routes = [
      routeOf('GET /', 38, get),
      routeOf('POST /orders', 2, post + (server === 'branch' ? extraUs : 0)),
    ];
    return { measurement: { ...partOf(40, get), requestsPerSecond: 100, routes } };
  };
}

test('passes once a loss of the margin is ruled out, though the size of the gain is unknown', async () => {
  const { gate: outcome, comparisons, method } = await gate(branchAt(1.012));
  expect(outcome).toMatchObject({
    status: 0,
    reasons: [expect.stringContaining('any loss is under 2%')],
  });
  expect(comparisons).toMatchObject([{ verdict: 'inconclusive', lossRuledOut: true }]);
  expect(method.stoppedBy).toBe('decided');
});

test('a clear loss well inside the margin passes', async () => {
  expect((await gate(branchAt(0.95), { margin: 0.07 })).gate.status).toBe(0);
});

test('too little time leaves it undecided, with the way out', async () => {
  const { gate: outcome, answer } = await gate({ processNoise: 0.1 }, {}, 8);
  expect([outcome.status, answer]).toEqual([
    4,
    expect.stringMatching(/^The gate is undecided.*Raise --budget/),
  ]);
});

describe('where starts are slow and differ by 3%, as in a JVM', () => {
  const stopping = { budgetSeconds: 600, usualSeconds: 4, whenDecided: true, precision: 0.02 };
  const statusesAt = (ratio) =>
    overSeeds(200, async (seed) => {
      const lab = { seed, noise: 0, processNoise: 0.021, ...branchAt(ratio) };
      return (await gate(lab, { stopping })).gate.status;
    });

  test('a 4% loss gets the time to fail', async () => {
    expect(shareOf(await statusesAt(1 / 1.04), (status) => status === 3)).toBeGreaterThan(0.93);
  });

  test('a twin gets the time to pass', async () => {
    expect(shareOf(await statusesAt(1), (status) => status === 0)).toBeGreaterThanOrEqual(0.95);
  });
});

/** Only the branch's p99 grows. Each trial's p99 has `noise` of luck. */
function tail(growth, noise) {
  const normal = normalSource(1);
  return ({ server }) => {
    const p99 = 5000 * Math.exp(noise * normal()) * (server === 'branch' ? growth : 1);
    const latencyUs = { p50: 1000 * Math.exp(0.01 * normal()), p99 };
    return { measurement: { requests: 400, requestsPerSecond: 1000, latencyUs } };
  };
}

test.each([
  [{ rate: 1000 }, 1, 0.1, 0],
  [{ rate: 1000 }, 1.2, 0.1, 3],
  [{ rate: 1000, margin: 0.05 }, 1.08, 0.03, 3],
  [{ rate: 1000, margin: 0.02 }, 1, 0.3, 4],
  [{ rate: 1000, margin: 0.3 }, 1.2, 0.03, 0],
  [{ margin: 0.05 }, 1.2, 0.03, 0],
  [{ margin: 0.05 }, 2, 0.03, 3],
])('with %j, a p99 times %d with noise of %d gives status %i', async (flags, growth, noise, status) => {
  expect((await gate({ onTrial: tail(growth, noise) }, flags)).gate.status).toBe(status);
});

describe('a server that fails some of its starts', () => {
  const symptom = '303 of 1,200 requests returned 500.';
  const failing = (which, fails) => {
    let starts = 0;
    return ({ server }) =>
      which.includes(server) && fails(++starts)
        ? invalidBecause('wrong-responses', { blame: 'arm', symptom })
        : undefined;
  };

  test.each([
    [['branch'], (start) => start % 3 !== 0, '2 of 3'],
    [['branch'], (start) => start === 12, '1 of 12'],
    [['main', 'branch'], (start) => start === 3 || start === 4, '1 of 3'],
  ])('never passes (%#)', async (which, fails, count) => {
    const { gate: outcome } = await gate({ ...branchAt(2), onTrial: failing(which, fails) });
    expect(outcome.status).toBe(3);
    expect(outcome.reasons[0]).toBe(`branch failed in ${count} starts: ${symptom}`);
  });

  test('never passes if only the start before the first round failed', async () => {
    const lab = simulatedLab({ turns: true, ...branchAt(2) });
    const readBack = async (spec) => ({
      ...(await lab.readBack(spec)),
      ...failing(['branch'], () => true)(spec),
    });
    const { gate: outcome } = analyse(await simulate(designOf({}), { ...lab, readBack }));
    expect(outcome).toMatchObject({ status: 3, reasons: [`branch failed in 1 of 4 starts: ${symptom}`] });
  });

  test('is given up after three, if none was good', async () => {
    const { gate: outcome } = await gate({ onTrial: failing(['branch'], () => true) });
    expect(outcome).toEqual({
      status: 1,
      outcome: 'failed',
      reasons: [`branch failed in 3 of 3 starts: ${symptom}`],
    });
  });

  test('does not stop the change that mends it', async () => {
    const { gate: outcome } = await gate({
      ...branchAt(2),
      onTrial: failing(['main'], (start) => start === 2),
    });
    expect(outcome).toMatchObject({
      status: 0,
      reasons: [expect.stringMatching(/^main failed in 1 of/), expect.anything()],
    });
  });
});

describe('with a mix of requests', () => {
  test('a rare route that got slower fails it by name, unless --metric names one figure', async () => {
    const { gate: outcome, arms, comparisons } = await gate({ onTrial: mix(100_000) }, { rate: 100 });
    expect(outcome.status).toBe(3);
    expect(outcome.reasons[0]).toMatch(/POST \/orders is slower, with a p50 of 105 ms against [45]/);
    expect(comparisons[0].verdict).not.toBe('worse');
    expect(arms[1].routes[1]).toMatchObject({
      name: 'POST /orders',
      requestsPerSecond: 5,
      sparse: expect.arrayContaining(['p99']),
    });
    expect(
      (await gate({ onTrial: mix(100_000) }, { rate: 100, metric: 'cpu' }, 10)).routeComparisons,
    ).toEqual([]);
  });

  test.each([
    ['POST /orders p50=6ms', 0, 'within its limit of 6 ms'],
    ['POST /orders p50 < 4ms', 3, 'over its limit of 4 ms'],
    ['POST /orders p99=1s', 4, 'cannot be checked from 32 requests'],
    ['p99=0.5ms', 3, 'over its limit of 500 µs. The base is over it too'],
  ])('the limit %s gives status %i', async (text, status, reason) => {
    const { gate: outcome } = await gate({ onTrial: mix(0) }, { rate: 100, slo: gateLimits(text) }, 20);
    expect([outcome.status, outcome.reasons.join()]).toEqual([status, expect.stringContaining(reason)]);
  });

  test.each([
    [{ metric: 'p99.99' }, 'judging p99.99 takes 20000 requests'],
    [{ slo: gateLimits('POST /orders p99=1s') }, 'the p99 of POST /orders takes 10000 requests'],
    [{ slo: gateLimits('POST /order p50=1s') }, 'no route "POST /order"'],
  ])('%j is refused beforehand', (flags, message) => {
    const design = designOf({ rate: 100, ...flags });
    const workload = {
      name: 'app',
      requests: [
        { name: 'GET /', weight: 99 },
        { name: 'POST /orders', weight: 1 },
      ],
    };
    expect(() => checkGateCanPass(design, design.arms[0].spec, workload, 50)).toThrow(message);
  });
});
