// What the gate does with a server that may still be cold.
import { gate } from './long-run-lab';

test('nor does it where the slower arm ends its warm-up a little later', async () => {
  const warmingFor = (steps) => Array.from({ length: 10 }, (_, step) => (step < steps ? 1.2 : 1));
  const branch = { cost: () => 1.04, warmupCosts: warmingFor(6) };
  expect(await gate(branch, {}, {}, { warmupCosts: warmingFor(5) })).toMatchObject({
    status: 3,
    longRounds: 0,
  });
});

test('a cache that costs more while it fills is judged by long starts, and passes', async () => {
  expect(await gate({ cost: (at) => Math.max(0.3, 1.15 - at / 20) })).toMatchObject({
    status: 0,
    isLong: true,
  });
});

test.each([0, 8])('a one-off cost in short starts that differ widely is no loss (%d)', async (step) => {
  const cost = (at) => (at < 2 ? [1.05, 1.19][Math.floor(step++ / 8) % 2] : 1.005);
  expect(await gate({ cost, startSeconds: 10 })).toMatchObject({ status: 0, isLong: true });
});

describe('a cache that takes longer to fill than the horizon', () => {
  const filling = (miss, hit, seconds) => ({ cost: (at) => Math.max(hit, miss * (1 - at / seconds)) });

  test.each([
    ['passes, though a miss is dearer', filling(1.15, 0.1, 55), {}, 0, 0.1],
    ['is a loss to remove, though it was dearer at first', { cost: () => 0.5 }, filling(1, 0.1, 55), 3, 5],
    ['is a loss to remove, though it was far dearer', { cost: () => 0.02 }, filling(1, 0.01, 55), 3, 2],
    ['shows what its hits cost, where both arms have one', filling(1, 0.12, 55), filling(1, 0.1, 55), 3, 1.2],
  ])('%s', async (_, changes, base, status, ratio) => {
    const found = await gate(changes, {}, {}, base);
    expect([found.status, found.ratio / ratio]).toEqual([status, expect.closeTo(1, 1)]);
  });

  test('is waited for where requests have many keys, though short starts show no trend', async () => {
    const late = { cost: (at) => Math.max(0.1, Math.min(1.15, 1.3 - at / 45)) };
    const pace = { hasManyKeys: true };
    expect((await gate({ ...late, pace })).status).toBe(0);
    expect((await gate({ cost: (at) => (at < 8 ? 1.15 : 0.3), pace })).status).toBe(0);
    expect(await gate({ cost: (at) => (at < 2 ? 1.15 : 1.19), pace })).toMatchObject({
      status: 3,
      longRounds: 1,
    });
  });

  test('is not taken from a machine that speeds up after a long start has ended warm', async () => {
    const cost = (at, start) => (start === 1 ? 1.3 * Math.exp(-at / 50) : 1);
    const slowestUs = (at, start) => (at === 20 && start === 0 ? 7.5e5 : 5000);
    expect(await gate({ cost, slowestUs }, {}, {}, { cost })).toMatchObject({ status: 0, longRounds: 2 });
  });

  test('gets three warm starts, though they differ widely and the cache has not quite filled', async () => {
    const base = { noise: 0.15, cost: (at) => 0.04 + Math.max(0, 1 - at / 65) + 0.05 * Math.exp(-at / 60) };
    expect(await gate({}, {}, {}, base)).toMatchObject({ status: 3, longRounds: 4 });
  });

  test('does not pass while it is still filling when time is up', async () => {
    const endless = { cost: (at) => Math.exp(-at / 50) };
    expect(await gate(endless, {}, {}, endless)).toMatchObject({
      status: 4,
      text: expect.stringContaining('still warming up'),
    });
  });
});

describe('a nearly idle server that is slow to warm up', () => {
  const idle = { cost: (at) => Math.exp(-at / 50), busyCpus: () => 0.02, startSeconds: 8 };
  /** Too uneven for four short starts to decide. */
  const slower = (short, long = short) => {
    let start = 0;
    return (seconds) => (seconds > 2 ? long : short * (start++ % 2 ? 1.025 : 0.975));
  };

  test('fails after one long start if it always waits longer', async () => {
    expect(await gate({ ...idle, rate: slower(0.9) }, {}, {}, idle)).toMatchObject({
      status: 3,
      longRounds: 1,
      text: expect.stringContaining('requests wait longer'),
    });
  });

  test.each([
    ['its loss fades', { rate: slower(0.88, 0.94) }],
    ['it may be filling a cache', { rate: slower(0.9), pace: { hasManyKeys: true } }],
    ['it is in fact busy', { rate: slower(0.9), busyCpus: () => 0.5 }],
  ])('gets more long starts if %s', async (_, changes) => {
    expect((await gate({ ...idle, ...changes }, {}, {}, idle)).longRounds).toBeGreaterThan(1);
  });
});

test('short starts that were all still cold give way to long ones', async () => {
  const cost = (at) => (at < 3 ? 2 : 1);
  expect(await gate({ cost }, {}, {}, { cost })).toMatchObject({ status: 0, isLong: true });
  expect((await gate({})).isLong).toBe(false);
  expect(await gate({ cost }, {}, {}, { cost }, 70)).toMatchObject({
    status: 4,
    text: expect.stringContaining('warming up'),
  });
});

test('but not where it is the machine that has sped up', async () => {
  const luck = (seconds) => (seconds < 30 ? 2 : 1);
  expect(await gate({ luck }, {}, {}, { luck })).toMatchObject({ status: 0, isLong: false });
});

test('a server that never became steady does not pass', async () => {
  expect(await gate({ pace: { isUnsteady: true } })).toMatchObject({
    status: 4,
    text: expect.stringContaining('steady'),
  });
});
