// How the gate tells a leak or a rising cost from a growth that ends.
import { gate } from './long-run-lab';

test('a faster server may store more files', async () => {
  const storing = (speed) => ({ answers: () => 1000 * speed, writtenFiles: (at) => 5 * speed * at });
  expect(await gate(storing(3), {}, {}, storing(1))).toMatchObject({ status: 0, longestSeconds: 30 });
});

test.each([
  ['may become files', (at) => 5e7 + 5 * 4000 * at, 0],
  ['that never grows is no excuse for files', () => 5e7, 3],
  ['that grows far less is no excuse either', (at) => 5 * 200 * at, 3],
])("a database's content %s", async (_, writtenBytes, status) => {
  expect((await gate({ writtenFiles: (at) => 5 * at }, {}, {}, { writtenBytes })).status).toBe(status);
});

test.each([
  ['a journal that is never cut back fails', { writtenBytes: (at) => 8e6 * at }, 3, 120],
  ['one that is cut back at 400 MB passes', { writtenBytes: (at) => Math.min(4e8, 8e6 * at) }, 0, 120],
  ['a line in a log for each request needs no longer start', { writtenBytes: (at) => 2e6 * at }, 0, 30],
  [
    'a cache whose hits keep rising passes',
    {
      writtenFiles: (at) => 200 * at,
      answers: (at) => 1000 * (1 + at / 40),
      cost: (at) => 1 + at / 40,
    },
    0,
    120,
  ],
])('on disk, %s', async (_, changes, status, longestSeconds) => {
  expect(await gate(changes)).toMatchObject({ status, longestSeconds });
});

test.each([
  ['sessions that never end fail', (at) => 2e8 + 5e5 * at, 3, 120],
  ['a larger table passes', () => 2.3e8, 0, 120],
  ['a cache that is full after a minute passes', (at) => 2e8 + 5e5 * Math.min(60, at), 0, 120],
  ['one more library needs no longer start', () => 2.03e8, 0, 30],
])("in a JVM's heap, %s", async (_, liveHeapBytes, status, longestSeconds) => {
  const found = await gate({ liveHeapBytes }, {}, {}, { liveHeapBytes: () => 2e8 });
  expect(found).toMatchObject({ status, longestSeconds });
});

test.each([
  ['a queue that its workers fall behind fails', { addedItems: (at) => 50 * at }, 3, 120],
  [
    'so does one whose server is a fifth faster for it',
    { addedItems: (at) => 50 * at, answers: () => 1200 },
    3,
    120,
  ],
  ['a list that is cut at 2,000 passes', { addedItems: (at) => Math.min(2000, 50 * at) }, 0, 120],
  ['a few more keys need no longer start', { addedItems: () => 100 }, 0, 30],
  ['a faster server may outrun its workers', { addedItems: (at) => 50 * at, answers: () => 2000 }, 0, 30],
])('in Redis, %s', async (_, changes, status, longestSeconds) => {
  expect(await gate(changes)).toMatchObject({ status, longestSeconds });
});

const jobs = (rowsAt, isWorkedOn = true) => ({
  backlogs: (at) => [{ table: 'jobs', rows: rowsAt(at), isWorkedOn }],
});
test.each([
  ['a queue that its workers fall behind fails', jobs((at) => 50 * at), {}, 3, 120],
  ['jobs that are due 20 s later pass', jobs(() => 1000), {}, 0, 120],
  ['rows that no longer need an update pass', jobs((at) => 50 * at, false), {}, 0, 30],
  ['rows that the base leaves alone too pass', jobs((at) => 50 * at), jobs((at) => 50 * at, false), 0, 30],
])('in PostgreSQL, %s', async (_, changes, base, status, longestSeconds) => {
  expect(await gate(changes, {}, {}, base)).toMatchObject({ status, longestSeconds });
});

test('a cache on disk that is dearer for half a minute, and fills for many more, passes', async () => {
  const filling = { writtenFiles: (at) => 150 * at, cost: (at) => 1.09 * Math.exp(-at / 190) };
  const found = await gate(filling);
  expect(found).toMatchObject({ status: 0, isLong: true });
  expect(found.ratio).toBeLessThan(0.8);
});

test.each([
  ['a threefold cost fails after one long start', 3, 1],
  ['a fifth more needs several', 1.2, 3],
])('where long starts give the figures, %s', async (_, times, longSamples) => {
  const opening = (at) => (at > 2 && at < 5 ? 1.6 : 1);
  expect(await gate({ cost: (at) => times * opening(at) })).toMatchObject({
    status: 3,
    longSamples,
  });
});

test('a twentyfold gain gets a far longer start only for a steep rise', async () => {
  const rising = (share) => gate({ cost: (at) => 0.05 * (1 + (share * at) / 30) });
  expect(await rising(0.03)).toMatchObject({ status: 0, longestSeconds: 30 });
  expect(await rising(0.3)).toMatchObject({ status: 3, longestSeconds: 120 });
});

describe('beside a base with 330 MB', () => {
  const statusOf = async (memoryBytes) =>
    (await gate({ memoryBytes }, {}, {}, { memoryBytes: () => 3.3e8 })).status;

  test.each([30, 150])('a table that fills on first use passes, if two thirds take %d s', async (seconds) => {
    expect(await statusOf((at) => 3.3e8 * (1 - Math.exp(-at / seconds)))).toBe(0);
  });

  test('it passes though the machine speeds up meanwhile', async () => {
    const served = (at) => at + at ** 2 / 400;
    const filling = {
      answers: (at) => Math.round(1000 * (1 + at / 200)),
      cost: (at) => 1 + at / 200,
      memoryBytes: (at) => 3.3e8 * (1 - Math.exp(-served(at) / 250)),
    };
    expect((await gate(filling, {}, {}, { ...filling, memoryBytes: () => 3.3e8 })).status).toBe(0);
  });

  test('a steady growth that is still far below it is undecided, after one look', async () => {
    const found = await gate({ memoryBytes: (at) => 1e7 + at * 2e5 }, {}, {}, { memoryBytes: () => 3.3e8 });
    expect(found).toMatchObject({
      status: 4,
      longRounds: 2,
      text: expect.stringContaining('less than the base'),
    });
  });

  test('a growth that slows down too late fails', async () => {
    expect(await statusOf((at) => 9e8 * (1 - Math.exp(-at / 150)))).toBe(3);
  });
});

test.each([
  ['a cache of open files', { openFiles: (at) => 20 + 8000 * (1 - Math.exp(-at / 120)) }, 0],
  ['a larger one that fills quickly', { openFiles: (at) => 20 + 12_000 * (1 - Math.exp(-at / 40)) }, 0],
  ['a cache of 30 MB', { memoryBytes: (at) => 6e7 + 3e7 * (1 - Math.exp(-at / 120)) }, 0],
  ['one of 90 MB', { memoryBytes: (at) => 6e7 + 9e7 * (1 - Math.exp(-at / 120)) }, 3],
  ['a leak of files beside a cache', { openFiles: (at) => 20 * at + 800 * (1 - Math.exp(-at / 30)) }, 3],
])('%s is judged by where it is heading', async (_, changes, status) => {
  expect((await gate(changes)).status).toBe(status);
});

test('a rise that noise blurs in the first horizon is looked at again', async () => {
  const cost = (at) => 0.7 * (1 + at / 1200) * (at > 17 && at < 21 ? 1.015 : 1);
  expect(await gate({ cost })).toMatchObject({ text: expect.stringContaining('gets dearer'), longRounds: 2 });
});

test('a small rise that the end of one long look hides gets another', async () => {
  const cost = (at, start) => 0.7 * (1 + Math.min(at, start === 1 ? 70 : Infinity) * 0.0008);
  expect(await gate({ cost })).toMatchObject({ text: expect.stringContaining('gets dearer'), longRounds: 3 });
});

test('a growth is watched for as long as the budget allows, and never passes unsettled', async () => {
  const leakWithin = (seconds) => gate({ memoryBytes: (at) => 6e7 + at * 2e5 }, {}, {}, {}, seconds);
  const [shortened, unsettled] = [await leakWithin(160), await leakWithin(110)];
  expect(shortened.status).toBe(3);
  expect(shortened.longestSeconds).toBeLessThan(120);
  expect(unsettled).toMatchObject({ status: 4, longestSeconds: 30 });
});

test('a cost that soon doubles fails when it is added, and passes when it is removed', async () => {
  const scanning = { cost: (at) => 1.2 + at / 10 };
  expect((await gate(scanning)).status).toBe(3);
  expect(await gate({}, {}, {}, scanning)).toMatchObject({ status: 0, longRounds: 3 });
});

test('a steady gain passes beside a base that is getting cheaper', async () => {
  expect((await gate({ cost: () => 0.8 }, {}, {}, { cost: (at) => 1 - at / 1000 })).status).toBe(0);
});

test.each([
  ['never expire fail', Infinity, 3],
  ['expire as soon pass', 30, 0],
])("where the base's entries expire after the horizon, entries that %s", async (_, seconds, status) => {
  const keeping = (keptSeconds) => ({ memoryBytes: (at) => 6e7 + 3e6 * Math.min(keptSeconds, at) });
  expect(await gate(keeping(seconds), {}, {}, keeping(30))).toMatchObject({ status, longestSeconds: 120 });
});

test('memory that grows alike in both arms does not keep a gate without time for a longer start from passing', async () => {
  const growing = { memoryBytes: (at) => 6e7 + 3e6 * at };
  expect(await gate(growing, {}, {}, growing, 100)).toMatchObject({ status: 0, longestSeconds: 30 });
});

test.each([
  ['take no more room pass', 1000, 'RPUSH', 0],
  ['take twice the room fail', 2000, 'RPUSH', 3],
  ['are a queue fail, whatever their room', 1000, 'BLMOVE', 3],
])('in Redis, members in place of a growing string that %s', async (_, bytesEachSecond, name, status) => {
  const storing = (items, bytes) => ({
    addedItems: (at) => 1 + items * at,
    addedItemBytes: (at) => bytes * at,
  });
  const statements = [{ service: 'redis', name, calls: 1, rows: 0, buffers: 0, us: 1 }];
  const change = { ...storing(100, bytesEachSecond), statements };
  expect((await gate(change, {}, {}, storing(0, 1000))).status).toBe(status);
});
