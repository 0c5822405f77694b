import { Fairness } from '../../../lib/measure/trial/turns/fairness';
import { withSteadyRate } from '../../../lib/measure/trial/turns/rate';
import { isTooLong, scheduleOf, timingFor } from '../../../lib/measure/trial/turns/timing';
import { measurement } from './evidence';

const arm = (latencySeconds, requestsPerSecond, shape = {}) => ({
  shape: { connections: 64, durationSeconds: 4, warmupSeconds: 1, ...shape },
  pace: { latencySeconds, requestsPerSecond },
});
const [fast, slow] = [arm(0.001, 64_000), arm(0.1, 640)];
const measured = ({ turns, measuredSeconds }) => turns * measuredSeconds;

test('turns add up to the duration that was asked for', () => {
  for (const arms of [[fast], [fast, slow]]) expect(measured(timingFor(arms, false))).toBeCloseTo(4);
});

test('the slowest arm sets the length of all turns', () => {
  expect(timingFor([fast], false)).toMatchObject({ leadInSeconds: 0.004, measuredSeconds: 0.016 });
  expect(timingFor([fast, slow], false)).toMatchObject({ leadInSeconds: expect.closeTo(0.15), turns: 11 });
});

test('a short trial is long enough for its requests, and never longer than the default', () => {
  const seconds = (one) => measured(timingFor([one], true));
  expect(seconds(fast)).toBeLessThan(0.5);
  expect(seconds(arm(0.002, 500))).toBeCloseTo(2);
  expect(seconds(arm(0.002, 100, { rate: 100 }))).toBeCloseTo(4);
});

test('turns are refused where they would be long, or too few', () => {
  const arms = [slow, arm(0.5, 128, { durationSeconds: 60 }), arm(0.1, 640, { durationSeconds: 0.6 })];
  expect(arms.map((one) => isTooLong(timingFor([one], false)))).toEqual([false, true, true]);
});

test('each cycle has every arm once, in an order that follows the seed', () => {
  const timing = { leadInSeconds: 0.005, measuredSeconds: 0.025, turns: 12 };
  const schedule = (seed) =>
    scheduleOf(
      timing,
      new Map([
        [0, 0],
        [2, 1],
        [3, 0],
      ]),
      seed,
    );
  const cycles = schedule('a')
    .turns.trim()
    .split('\n\n')
    .map((cycle) => cycle.match(/^\d/gm).join(''));
  expect(cycles.map((cycle) => [...cycle].sort().join(''))).toEqual(Array(12).fill('023'));
  expect(new Set(cycles).size).toBeGreaterThan(2);
  expect(schedule('a')).toEqual(schedule('a'));
  expect(schedule('a').turns).not.toBe(schedule('b').turns);
  expect(schedule('a')['warm-up'].match(/^2 .*/gm)).toEqual(Array(5).fill('2 200000us 0'));
});

test('a closed loop has the rate that its latency implies, unless it reconnects', () => {
  const routes = [{ requests: 300_000 }, { requests: 100_000 }];
  const counted = measurement({ connections: 16, requestsPerSecond: 1, routes });
  expect(withSteadyRate(counted, { pipeline: 2 })).toMatchObject({
    requestsPerSecond: 50_000,
    routes: [{ requestsPerSecond: 37_500 }, { requestsPerSecond: 12_500 }],
  });
  for (const changes of [{ reconnects: 400_000 }, { openLoop: {} }, { valid: false }])
    expect(withSteadyRate({ ...counted, ...changes }, {}).requestsPerSecond).toBe(1);
});

test('any tuning that an open loop nearly saturates ends the turns', () => {
  const fairness = new Fairness({ copy() {} });
  const shape = { ...fast.shape, rate: 100_000 };
  const specs = ['9', '0'].map((tuning) => ({ tuning, server: 'nginx', load: 'tunelab-load', shape }));
  const outcome = { result: { measurement: measurement({ openLoop: {} }) } };
  fairness.learn(specs[0], 0, { outcome, saturation: 0.5 });
  expect(fairness.obstacle(specs, true)).toBeUndefined();
  fairness.learn(specs[1], 0, { outcome, saturation: 0.95 });
  expect(fairness.obstacle(specs, true)).toMatch(/queue/);
});
