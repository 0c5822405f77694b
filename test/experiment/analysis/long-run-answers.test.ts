// Which changes in its answers the gate allows a server.
import { gate } from './long-run-lab';

test('JSON may lose its indentation, but not its content', async () => {
  const json = (underBytes, indented) => ({
    bodies: [{ kind: 'object', underBytes, indented, count: 1000 }],
  });
  const statusOf = async (changes) => (await gate(changes, {}, {}, json(21_000, true))).status;
  expect(await statusOf(json(1500))).toBe(0);
  expect(await statusOf(json(1500, true))).toBe(3);
  expect(await statusOf(json(100))).toBe(3);
  const speakingOfErrors = (underBytes) => ({ bodies: [{ kind: 'error', underBytes, count: 1000 }] });
  expect(await statusOf(speakingOfErrors(9000))).toBe(0);
  expect(await statusOf(speakingOfErrors(2000))).toBe(3);
});

test.each([
  ['a small object', { kind: 'object', underBytes: 512 }, 0],
  ['an error', { kind: 'error', underBytes: 256 }, 3],
  ['a long object', { kind: 'object', underBytes: 8192 }, 3],
])('a compressed body that turns into %s', async (_, body, status) => {
  const base = { bodies: [{ kind: 'compressed', underBytes: 256, count: 1000 }] };
  expect((await gate({ bodies: [{ ...body, count: 1000 }] }, {}, {}, base)).status).toBe(status);
});

test.each([
  [{ compressed: 3000 }, { compressed: 120 }, 0],
  [{ compressed: 3000 }, { list: 120 }, 3],
  [{ object: 178 }, { object: 145, error: 178 }, 0],
  [{ error: 178 }, { object: 178 }, 0],
  [{ object: 178 }, { object: 145, error: 170 }, 3],
])('bodies of at most %j that become %j give status %d', async (before, after, status) => {
  const answering = (sizes) => ({
    bodies: Object.entries(sizes).map(([kind, underBytes]) => ({ kind, underBytes, count: 500 })),
  });
  expect((await gate(answering(after), {}, {}, answering(before))).status).toBe(status);
});

test('a list that grows may be longer on a faster server, unlike a body of one length', async () => {
  const lists = (...sizes) => ({
    bodies: sizes.map((underBytes) => ({ kind: 'list', underBytes, count: 500 })),
  });
  const faster = { rate: () => 20, cost: () => 0.05 };
  expect((await gate({ ...lists(16_000), ...faster }, {}, {}, lists(200, 400))).status).toBe(0);
  expect((await gate({ ...lists(16_000), ...faster }, {}, {}, lists(400))).status).toBe(3);
  expect((await gate(lists(16_000), {}, {}, lists(200, 400))).status).toBe(3);
});

test('the workload can allow other answers', async () => {
  expect((await gate({ statuses: { 302: 1000 } }, {}, { mayDiffer: ['GET /'] })).status).toBe(0);
});

test('an answer that the base gives now and then must not become the only one', async () => {
  const [empty, full] = [3, 1024].map((underBytes) => ({ kind: 'list', underBytes }));
  const base = {
    statuses: { 200: 800, 302: 200 },
    bodies: [
      { ...empty, count: 200 },
      { ...full, count: 800 },
    ],
  };
  const statusWith = async (changes) => (await gate({ ...base, ...changes }, {}, {}, base)).status;
  expect(await statusWith({ statuses: { 302: 1000 } })).toBe(3);
  expect(await statusWith({ bodies: [{ ...empty, count: 1000 }] })).toBe(3);
  expect(await statusWith({ statuses: { 200: 1000 } })).toBe(0);
});

test.each([
  [360, 4200, 3],
  [150, 900, 0],
  [3000, 6000, 0],
])(
  'responses that grow from %d to %d bytes with their headers give status %d',
  async (before, after, status) => {
    const sending = (bytes) => ({
      latencies: () => ({ requestsPerSecond: 1000, durationSeconds: 1, bytesRead: 1000 * bytes }),
    });
    expect((await gate(sending(after), {}, {}, sending(before))).status).toBe(status);
  },
);

test.each([
  ['is held back to its end', [1, 150], [150, 150], /first byte .* after 150 ms, where .* after 1 ms/],
  ['begins a few milliseconds later', [1, 150], [8, 150], /any loss is under/],
  ['was never streamed', [150, 150], [165, 165], /any loss is under/],
  ['is now streamed', [150, 150], [1, 150], /any loss is under/],
])('a response that %s', async (_, before, after, reason) => {
  const taking = ([firstMs, lastMs]) => ({
    latencies: () => ({
      single: { requests: 9, firstByteUs: 1000 * firstMs, latencyUs: { mean: 1000 * lastMs } },
    }),
  });
  expect((await gate(taking(after), {}, {}, taking(before))).text).toMatch(reason);
});

test.each([
  [0, 1000, 3],
  [0, 50, 0],
  [1000, 1000, 0],
])('%d reconnects in 1,000 responses that become %d give status %d', async (before, after, status) => {
  const closing = (reconnects) => ({ latencies: () => ({ requests: 1000, reconnects }) });
  expect((await gate(closing(after), {}, {}, closing(before))).status).toBe(status);
});

test.each([
  ['all become one', () => 'abc', () => 'aaa', 3],
  ['two become one', () => 'abc', () => 'acc', 3],
  ['become one that is new, as when an echo is dropped', () => 'abc', () => 'xxx', 0],
  ['change places', () => 'abc', () => 'cba', 0],
  ['all change, and still differ', () => 'abc', () => 'xyz', 0],
  ['were alike before', () => 'abb', () => 'abb', 0],
  ['are alike in one start by chance', () => 'abc', (round) => (round ? 'abc' : 'aaa'), 0],
  ['held the time before', (round) => (round ? 'def' : 'abc'), () => 'aaa', 0],
  ['were errors before', () => ['a', null, null], () => 'aaa', 0],
  ['are errors now', () => 'abc', () => ['a', null, null], 0],
])('the bodies for three values %s', async (_, before, after, status) => {
  const answering = (digestsIn) => ({
    variantAnswers: (round) => [
      { route: 'list', place: 'path', passes: Array(2).fill([...digestsIn(round)]) },
    ],
  });
  expect((await gate(answering(after), {}, {}, answering(before))).status).toBe(status);
  expect((await gate(answering(after), {}, { mayDiffer: ['list'] }, answering(before))).status).toBe(0);
});

test("a queue's list may become far shorter, unlike one that is always empty or a search's results", async () => {
  const lists = (...sizes) => ({
    bodies: sizes.map((underBytes) => ({ kind: 'list', underBytes, count: underBytes })),
  });
  const [long, short] = [lists(1000, 4000, 16_000, 32_000), lists(200, 500, 1000)];
  const varying = { variantAnswers: () => [{ route: 'search', place: 'path', passes: [] }] };
  expect((await gate(short, {}, {}, long)).status).toBe(0);
  expect((await gate(lists(200), {}, {}, long)).status).toBe(3);
  expect((await gate(short, {}, {}, { ...long, ...varying })).status).toBe(3);
});

test.each([
  ['are wrong only when they come at once', ['xyc', 'abc'], 3],
  ['say that they come from a cache', ['abc', 'xyz'], 0],
  ['fail when they come at once', [['a', null, null], 'abc'], 0],
])('bodies that %s', async (_, passes, status) => {
  const answering = (own) => ({
    variantAnswers: () => [{ route: 'order', place: 'path', passes: own.map((digests) => [...digests]) }],
  });
  expect((await gate(answering(passes), {}, {}, answering(['abc', 'abc']))).status).toBe(status);
});
