// What the gate does with the horizon: faults, drift and long rounds.
import { hasTimeFor } from '../../../lib/experiment/verdict/budget';
import { gate } from './long-run-lab';

test('a twin passes after one horizon, and says for how long it was watched', async () => {
  expect(await gate({})).toMatchObject({
    status: 0,
    longRounds: 1,
    text: expect.stringContaining('30 s of continuous load'),
  });
});

test('a server that spins gets its horizon at once', async () => {
  expect(await gate({ idleCpus: 0.98, noise: 0.2 })).toMatchObject({ status: 3, rounds: 3 });
});

test('a loss that short starts show needs no horizon', async () => {
  expect(await gate({ cost: () => 1.04 })).toMatchObject({ status: 3, longRounds: 0 });
});

test('long rounds keep to the budget, however few short ones came first', () => {
  const phase = { rounds: 1000, stopping: { budgetSeconds: 600, leastRounds: 4 } };
  const after = (longRounds) => ({
    shortRounds: 2,
    shortSeconds: 40,
    longRounds,
    horizonSeconds: 150,
    seconds: 40 + 170 * longRounds,
  });
  expect([2, 3].map((rounds) => hasTimeFor('long', phase, after(rounds)))).toEqual([true, false]);
});

test.each([
  ['a stall every 5 s', { slowestUs: (at) => (at % 5 === 4 ? 7.5e5 : 5000) }, /stalls: 6 times/, 1],
  ['one stall in each long start', { slowestUs: (at) => (at === 20 ? 7.5e5 : 5000) }, /stalls: once/, 3],
  [
    'three stalls in every second long start',
    { slowestUs: (at, start) => (start % 2 === 0 && [9, 15, 20].includes(at) ? 7.5e5 : 5000) },
    /stalls: 6 times/,
    3,
  ],
  [
    'a gain that is wearing off',
    { cost: (at) => 0.8 + at / 500 },
    /gets dearer as it runs: .* \+29.* in 120 s/,
    2,
  ],
  ['starved requests', { slowestUs: () => 1.8e6 }, /worst latency is 1.8 s/, 0],
  ['a fast leak', { memoryBytes: (at) => 6e7 + at * 4e6 }, /keeps 1 kB of memory for each request/, 1],
  [
    'a fast leak that also costs ever more',
    { memoryBytes: (at) => 6e7 + at * 4e6, cost: (at) => 1.1 + at / 100 },
    /keeps 1 kB/,
    1,
  ],
  ['a slow leak', { memoryBytes: (at) => 6e7 + at * 2e5 }, /keeps 50 B.* after 120 s/, 2],
  ['unclosed files', { openFiles: (at) => 20 + Math.ceil(at) }, /has 140 files .* against 20.* 120 s/, 2],
  ['spool files that stay', { writtenFiles: (at) => 5 * at }, /files on disk: 600 after 120 s, against 0/, 2],
  [
    'cut answers',
    { bodies: [{ kind: 'unfinished', underBytes: 1024, count: 1000 }] },
    /JSON that is cut short/,
    0,
  ],
  ['unreaped children', { tasks: (at) => 8 + 20 * at }, /603 threads and zombie processes, against 8/, 1],
  ['a loop that polls', { idleCpus: 0.98 }, /uses 98% of a CPU while it has no requests, against 0%/, 1],
  [
    'a body that is now binary',
    { bodies: [{ kind: 'binary', underBytes: 512, count: 1000 }] },
    /binary data/,
    0,
  ],
  ['tripled memory', { memoryBytes: () => 1.8e8 }, /memory is 180 MB against 60 MB/, 0],
  ['a lock', { rate: () => 0.7 }, /throughput is .* -30.* 5% is allowed/, 0],
  ['a redirect', { statuses: { 200: 10, 302: 990 } }, /99% .* status 302/, 0],
  [
    'a short error',
    { bodies: [{ kind: 'error', underBytes: 32, count: 1000 }] },
    /an error message of under 256 B/,
    0,
  ],
  ['lost compression', { bodies: [{ kind: 'object', underBytes: 9000, count: 1000 }] }, /of over 4.1 kB/, 0],
  [
    'a large cache that fills in 15 s',
    { memoryBytes: (at) => 6e7 + Math.min(at, 15) * 1e7 },
    /reaches 210 MB of memory/,
    2,
  ],
  [
    'a lock that is held for 70 ms every 3 s',
    { slowestUs: (at) => (at % 3 ? 5000 : 7.5e4) },
    /one in twenty .* 75 ms/,
    2,
  ],
  [
    'a pause of 80 ms every 6 s',
    { silenceUs: (at) => (at % 6 === 5 ? 8e4 : 4000) },
    /pauses: 5 times in 30 s/,
    2,
  ],
  [
    'a cache that all wait for when it expires',
    { silenceUs: (at) => (at % 9 === 8 ? 6.2e4 : 4000) },
    /pauses: 3 times/,
    2,
  ],
  ['a job that reads a file whole', { memoryBytes: (at) => (at % 13 > 11 ? 2e8 : 6e7) }, /reaches 200 MB/, 2],
  [
    'a retry in a few requests of a thousand',
    { slowestUs: () => 7.5e4 },
    /slower tail.* 75 ms, against 5 ms/,
    2,
  ],
])('%s fails', async (_, changes, reason, longRounds) => {
  expect(await gate(changes)).toMatchObject({ status: 3, text: expect.stringMatching(reason), longRounds });
});

test.each([
  [
    'a stall that does not come again',
    { slowestUs: (at, start) => (at === 20 && start === 0 ? 7.5e5 : 5000) },
  ],
  ['a body that is now compressed', { bodies: [{ kind: 'compressed', underBytes: 128, count: 1000 }] }],
  ['a body of a third the length', { bodies: [{ kind: 'object', underBytes: 340, count: 1000 }] }],
  ['a gain that shrinks once', { cost: (at) => (at < 12 ? 0.8 : 0.83) }],
  ['a gain that shrinks for 30 s', { cost: (at) => 0.8 + Math.min(at, 30) / 1000 }],
  ['a gain that shrinks for a minute', { cost: (at) => 0.8 + Math.min(at, 60) / 1000 }],
  ['a small cache that fills in 35 s', { memoryBytes: (at) => 6e7 + Math.min(at, 35) * 3e5 }],
  ['a ring that fills in 80 s', { memoryBytes: (at) => 6e7 + Math.min(at, 80) * 1e5 }],
  [
    'a gain that wanders',
    { cost: (at, start) => 0.5 * (1 + (at % 30) * [0.003, 0.0008, -0.001][start % 3]) },
  ],
  ['a pool that takes a minute to fill', { openFiles: (at) => 20 + Math.min(60, Math.ceil(at)) }],
  ['a cache on disk that is full after a minute', { writtenFiles: (at) => 5 * Math.min(60, at) }],
  ['a fork that doubles its memory for a moment', { memoryBytes: (at) => (at % 13 === 11 ? 2e8 : 6e7) }],
  ['a longer queue at a much faster server', { slowestUs: () => 7.5e4, rate: () => 3, cost: () => 0.33 }],
  ['a collection of 40 ms every 6 s', { silenceUs: (at) => (at % 6 === 5 ? 4e4 : 4000) }],
  ['pauses in one start', { silenceUs: (at, start) => (at % 6 === 5 && start === 0 ? 8e4 : 4000) }],
  ['answers that come in batches', { silenceUs: (at) => (at % 1 ? 3e4 : 4e4) }],
  [
    'pauses of a server that is three times as fast',
    { silenceUs: (at) => (at % 6 === 5 ? 8e4 : 4000), answers: () => 3000, rate: () => 3 },
  ],
  ['a heap that grows once', { memoryBytes: (at) => (at < 12 ? 6e7 : 9e7) }],
])('%s passes', async (_, changes) => {
  expect((await gate(changes)).status).toBe(0);
});

test('a slow request that now holds up all the others is a stall', async () => {
  const isSlow = (at) => at % 5 === 4;
  const slowestUs = (at) => (isSlow(at) ? 3e5 : 5000);
  const [alike, blocking] = [
    { slowestUs },
    { slowestUs, isPaused: isSlow, cost: (at) => (isSlow(at) ? 0.001 : 1) },
  ];
  expect((await gate(alike, {}, {}, alike)).status).toBe(0);
  expect((await gate(blocking, {}, {}, alike)).text).toMatch(/stalls: \d+ times.* answers almost nothing/);
});

test("the machine's own pauses do not hide a server's", async () => {
  const shared = (at) => (at % 4 === 1.5 ? 3.5e4 : 4000);
  const branch = { silenceUs: (at) => (at % 6 === 5 ? 8e4 : shared(at)) };
  expect((await gate(branch, {}, {}, { silenceUs: shared })).text).toMatch(/pauses: 5 times/);
});

test('a route that always takes about 100 ms is not said to stall', async () => {
  const branch = { slowestUs: (at) => (at % 0.5 ? 1.3e5 : 9e4) };
  expect((await gate(branch, {}, {}, { slowestUs: () => 4e4 })).text).not.toMatch(/stalls: \d+ times/);
});

test.each([
  ['is far dearer', { cost: (at) => (at < 9 ? 1.3 : 0.5) }],
  ['works while it waits', { cost: (at) => (at < 9 ? 1.06 : 0.5), idleCpus: 0.05 }],
  [
    'takes up memory',
    { cost: (at) => (at < 9 ? 1.06 : 0.5), memoryBytes: (at) => 6e7 + Math.min(at, 9) * 2e6 },
  ],
])('a gain that %s until it has built an index passes', async (_, changes) => {
  expect(await gate(changes)).toMatchObject({ status: 0, isLong: true });
});

test('small batches pass beside a base that puts its work off for 20 s', async () => {
  const base = { cost: (at) => (at % 20 < 19 ? 1 : 6), memoryBytes: (at) => 6e7 + (at % 20) * 4e6 };
  expect(await gate({ cost: () => 1.06 }, {}, {}, base)).toMatchObject({ status: 0, isLong: true });
});

test('a large loss that lasts fails after one horizon, even if it opens a little smaller', async () => {
  expect(await gate({ cost: () => 1.3 })).toMatchObject({ status: 3, longRounds: 1 });
  expect(await gate({ cost: (at) => (at < 5 ? 3.1 : 3.35) })).toMatchObject({ status: 3, longRounds: 1 });
});

describe('a process that is dearer for its whole life, by luck', () => {
  test.each([1.11, 0.9])('asks for no second horizon (%d)', async (factor) => {
    const unlucky = { luck: (seconds) => (seconds > 2 ? factor : 1) };
    expect(await gate(unlucky)).toMatchObject({ status: 0, longRounds: 1 });
  });

  const base = { noise: 0.01, luck: (_, round) => (round % 12 === 1 ? 1.3 : 1) };

  test('does not hide a loss that the other starts show', async () => {
    const { status, text } = await gate({ cost: () => 1.04, noise: 0.01 }, {}, {}, base);
    expect([status, text]).toEqual([
      3,
      expect.stringMatching(/worse in 1\d of 1\d starts.* \+\d\.\d% in the median/),
    ]);
  });

  test.each([1, 1.01])('does not fail a change of %d', async (cost) => {
    expect((await gate({ cost: () => cost, noise: 0.003 }, {}, {}, base)).status).toBe(0);
  });
});

test('a clear gain gets no more time for its wide interval', async () => {
  const roundsOf = async (noise) => (await gate({ noise, cost: () => 0.3, startSeconds: 15 })).rounds;
  expect(await roundsOf(0.1)).toBeLessThanOrEqual((await roundsOf(0.003)) + 1);
});

test('a fivefold gain needs no long rounds for being 5% smaller in its horizon', async () => {
  expect(await gate({ cost: (at) => (at < 2 ? 0.2 : 0.21) })).toMatchObject({ status: 0, longRounds: 1 });
});

test('a fivefold gain needs no long rounds for a cost that wanders by a tenth', async () => {
  let step = 0;
  const wandering = { cost: () => (step++ % 40 < 8 ? 0.24 : 0.2) };
  expect(await gate(wandering)).toMatchObject({ status: 0, longRounds: 1 });
});

test('a cost that comes in lumps is sized by long starts, and one that differs by luck is not', async () => {
  let step = 0;
  const collecting = { cost: () => (step++ % 40 < 8 ? 1.5 : 1) };
  expect(await gate({}, {}, {}, collecting)).toMatchObject({
    status: 0,
    isLong: true,
    ratio: expect.closeTo(1 / 1.1, 1.7),
  });
  expect((await gate({ noise: 0.1, cost: () => 0.9 })).isLong).toBe(false);
});

test('a loss that comes in lumps is shown by long starts, with no far longer one for its growing heap', async () => {
  let step = 0;
  const collecting = { cost: () => (step++ % 40 < 8 ? 1.6 : 1), memoryBytes: (at) => 6e7 + at * 2e5 };
  expect(await gate(collecting)).toMatchObject({ status: 3, longestSeconds: 30 });
});

test('a gain that only long starts have gets their size, though the second shows less of it', async () => {
  const cost = (at, start) => (at < 2 ? 1 : [0.93, 0.96][start % 2]);
  expect(await gate({ cost })).toMatchObject({ status: 0, isLong: true, ratio: expect.closeTo(0.945, 1.7) });
});

describe('a timer that takes a tenth of the time, and half of each short start', () => {
  const isPaused = (at) => at % 7.5 >= 1 && at % 7.5 < 1.75;
  const timer = { isPaused, slowestUs: (at) => (isPaused(at - 0.25) ? 7.5e5 : 5000) };

  test.each([
    ['added', timer, {}, 3, 1 / 0.9, 1],
    ['removed', {}, timer, 0, 0.9, 3],
  ])('is sized by long starts when it is %s', async (_, changes, base, status, ratio, longSamples) => {
    const found = await gate(changes, {}, {}, base);
    expect(found).toMatchObject({ status, longSamples, ratio: expect.closeTo(ratio, 1.7) });
    expect(found.rounds - found.longRounds).toBe(2);
  });

  test('needs no long rounds where both arms have it', async () => {
    expect(await gate(timer, {}, {}, timer)).toMatchObject({ status: 0, longRounds: 1 });
  });
});

test('one stall in a short start asks for no second horizon', async () => {
  let steps = 0;
  expect(await gate({ slowestUs: () => (++steps === 3 ? 1.2e5 : 5000) })).toMatchObject({
    status: 0,
    longRounds: 1,
  });
});

test('a cost that only long starts show fails, at its true size', async () => {
  const { status, ratio } = await gate({ cost: (at) => (at >= 24 ? 2 : 1) });
  expect([status, ratio]).toEqual([3, expect.closeTo(2, 1)]);
});

test('a clear loss in long starts ends after four, though they differ', async () => {
  const cost = (at, start) => (at > 2 ? [1.14, 1.2, 1.24, 1.2][start % 4] : 1);
  expect(await gate({ cost })).toMatchObject({ status: 3, longRounds: 4 });
});

test('a last look after each long round still fails few twins', async () => {
  const seeds = Number(process.env.TUNELAB_TEST_SEEDS ?? 40);
  const lumpy = { noise: 0.03, pace: { needsLongStarts: true } };
  let failed = 0;
  for (let seed = 1; seed <= seeds; seed++)
    failed += Number((await gate({ ...lumpy, seed }, {}, {}, lumpy)).status === 3);
  expect(failed).toBeLessThan(0.05 * seeds + 2 * Math.sqrt(0.05 * seeds));
}, 300_000);

test('a limit that short turns never reach fails', async () => {
  expect(await gate({ rate: (seconds) => (seconds > 2 ? 0.6 : 1) })).toMatchObject({
    status: 3,
    text: expect.stringContaining('throughput'),
  });
});

test('a latency that only long starts have fails', async () => {
  const waiting = (longUs) => ({
    latencies: (seconds) => ({
      latencyUs: { p50: seconds > 2 ? longUs : 1000, p99: 5000 },
      histogram: undefined,
    }),
  });
  expect(await gate(waiting(3000), {}, {}, waiting(1000))).toMatchObject({
    status: 3,
    text: expect.stringContaining('p50 of 3'),
  });
  expect(await gate(waiting(1150), {}, {}, waiting(1000))).toMatchObject({ status: 0, longRounds: 1 });
});

test('on a noisy machine it settles for ruling out 5%, unless the margin was given', async () => {
  const noisy = { noise: 0.08, cost: () => 1.03 };
  expect(await gate(noisy)).toMatchObject({ status: 0, text: expect.stringContaining('5%') });
  expect((await gate(noisy, { margin: 0.02 })).status).toBe(4);
});

test('it does not settle for that where a long start points to a larger loss', async () => {
  const cost = (at, start) => (at >= 2 && start === 0 ? 2.5 : 1.03);
  expect((await gate({ noise: 0.08, cost })).status).toBe(4);
});
