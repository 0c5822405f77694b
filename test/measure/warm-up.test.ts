import { revisedPace } from '../../lib/measure/trial/later-starts';
import { isStarved, mustAwaitJit } from '../../lib/measure/trial/pace';
import { compilingSteps, isStillWarming, warmupSteps } from '../../lib/measure/warm-up';
import { normalSource } from '../rigs/simulated-lab';

/** Four steps a second. Both arms meet the same machine, and each has a little noise of its own. */
function seriesOf(seconds, costs, seed = 1) {
  const normal = normalSource(seed);
  const machine = Array.from({ length: 4 * seconds }, () => Math.exp(0.04 * normal()));
  return costs.map((costAt) =>
    machine.map((speed, step) => ({
      answers: 1000,
      cpuSeconds: costAt(step / 4) * speed * Math.exp(0.01 * normal()),
    })),
  );
}

const flat = () => 1;
const compiling = (seconds) => 1 + 9 * Math.exp(-seconds / 4);
/** The first time at which it is called steady, and the warm-up that it then gives. */
function watch(costs, seed) {
  for (let seconds = 1; seconds <= 90; seconds++) {
    const steps = warmupSteps(seriesOf(seconds, costs, seed));
    if (steps !== null) return { seconds, warmupSeconds: steps / 4 };
  }
  return null;
}

describe.each([1, 2, 3])('with the seed %i', (seed) => {
  test('steady servers are seen to be so within seconds', () => {
    expect(watch([flat, () => 1.04], seed).seconds).toBeLessThanOrEqual(5);
  });

  test.each([
    ['both compile', [compiling, compiling]],
    ['only one compiles, and ends as the faster', [() => 3, compiling]],
  ])('the warm-up lasts until the cost is near its end when %s', (_, costs) => {
    expect(compiling(watch(costs, seed).warmupSeconds)).toBeLessThan(1.25);
  });

  test('a timer is no warm-up, nor is a cost that rises for both alike', () => {
    const growing = (seconds) => 1 + seconds / 10;
    expect(watch([flat, (seconds) => (seconds % 5 > 4 ? 30 : 1)], seed).seconds).toBeLessThan(10);
    expect(watch([growing, growing], seed).seconds).toBeLessThan(10);
  });

  test('a lead that keeps shrinking is never steady', () => {
    expect(watch([() => 40, (seconds) => 1 + seconds / 3], seed)).toBeNull();
  });

  test('an arm that falls ever further behind is not waited for', () => {
    expect(watch([flat, (seconds) => 1 + seconds / 3], seed).seconds).toBeLessThan(10);
  });
});

const falling = (from, perThird) => (seconds) => from * Math.exp((-perThird * seconds) / 10);

test.each([
  ['twins', [flat, flat], false],
  ['a JIT that is done in the first third', [(at) => compiling(2 * at), (at) => compiling(3 * at)], false],
  ['a slow cache in one arm', [flat, falling(1, 0.1)], true],
  ['a cache in both', [falling(1, 0.25), falling(1, 0.25)], true],
  ['a cache in the far dearer arm', [flat, falling(12, 0.25)], true],
  ['the last of a cache in the far cheaper arm', [flat, falling(0.08, 0.25)], false],
  ['an arm that falls ever further behind', [flat, (at) => 1 + at / 10], false],
  ['unlike arms whose ratio wanders', [flat, falling(7, 0.1)], false],
])('whether a long start of %s ends cold', (_, costs, expected) => {
  expect(isStillWarming(seriesOf(30, costs), { areSideBySide: true, hadLongWarmup: false })).toBe(expected);
});

test('a warm-up is lengthened twice for a gap that closes, but not for a lead that widens', () => {
  const endsCold = (from, hadLongWarmup) =>
    isStillWarming(seriesOf(30, [flat, falling(from, 0.4)]), { areSideBySide: true, hadLongWarmup });
  expect([endsCold(0.25, false), endsCold(0.25, true), endsCold(12, true)]).toEqual([true, false, true]);
});

test('a cold opening gets a second of CPU time, though noise hides the rest of its warm-up', () => {
  // Of a Node server whose cost falls to about 500 µs.
  const costs = [
    998, 843, 695, 703, 795, 707, 777, 590, 546, 601, 701, 560, 602, 612, 622, 636, 583, 528, 561, 494,
  ];
  const seriesOf = (each) => each.map((us) => ({ cpuSeconds: 0.125, answers: 125_000 / us }));
  expect(warmupSteps([seriesOf(costs)])).toBeGreaterThanOrEqual(8);
  expect(warmupSteps([seriesOf(costs.map(() => 500))])).toBe(0);
});

test.each([
  ['the machine sped up once', [1.35, 1], 0],
  ['it sped up far more', [1.8, 1, 1], 0],
  ['every start opens cold', [1.7, 1.6, 1.8, 1.5], 3],
  ['the machine hides one cold opening', [2, 1, 1.7, 1.4], 3],
  ['only one start has been seen', [1], 3],
])('the warm-up where %s', (_, openings, seconds) => {
  const pace = openings.reduce(
    (before, opening) => {
      const cost = (at) => (at < 1 ? opening : 1);
      const series = seriesOf(5, [cost, cost]).map((own) =>
        own.map((step) => ({ ...step, purpose: 'warm-up' })),
      );
      return revisedPace(before, series, { isSideBySide: true });
    },
    { warmupSeconds: 3, openings: [] },
  );
  expect(pace.warmupSeconds).toBe(seconds);
});

test('a JIT that is at work holds the warm-up open, though the cost is level', () => {
  const steps = (count, compilingSeconds) =>
    Array(count).fill({ answers: 400, seconds: 0.25, cpuSeconds: 1, compilingSeconds });
  const [interpreter, jit] = [
    steps(40),
    [...steps(20, 0.3), ...steps(10, 0.001), ...steps(1, 0.5), ...steps(9, 0)],
  ];
  expect(compilingSteps([interpreter, interpreter])).toBe(0);
  expect(compilingSteps([interpreter, jit.slice(0, 24)])).toBeNull();
  expect(compilingSteps([interpreter, jit])).toBe(20);
  const lull = [...steps(4, 0.3), ...steps(8, 0), ...steps(6, 0.3), ...steps(6, 0)];
  expect(compilingSteps([lull])).toBe(18);
});

test('a later start waits for its own JIT, for up to three times the planned warm-up', () => {
  const steps = (count, compilingSeconds) =>
    Array(count).fill({ seconds: 1, cpuSeconds: 1, compilingSeconds });
  expect(mustAwaitJit(steps(25, 0.5), 10)).toBe(true);
  expect(mustAwaitJit([...steps(15, 0.5), ...steps(6, 0)], 10)).toBe(false);
  expect(mustAwaitJit(steps(30, 0.5), 10)).toBe(false);
});

test.each([
  ['wants a CPU and gets a seventh', 4, 0.14, 0.56, true],
  ['has had enough of that', 12, 0.14, 0.56, false],
  ['has half a CPU', 4, 0.5, 1, false],
  ['waits for something else', 4, 0.02, 0.05, false],
])('an arm that %s', (_, seconds, used, wanted, expected) => {
  const use = { cpuSeconds: used * seconds, busiestSeconds: wanted * seconds };
  const readings = [{ host: { seconds }, groups: new Map([['0/server', use]]) }];
  expect(isStarved([{ arms: [0], before: { host: { seconds: 0 } }, readings }], 0)).toBe(expected);
});
