import { analyse } from '../../../lib/experiment';
import { mainEffects, screeningRows } from '../../../lib/experiment/search/screening';
import { findTweak } from '../../../lib/tuning';
import { invalidBecause, overSeeds, simulate, simulatedLab } from '../../rigs/simulated-lab';
import { designFor, NOISY, search, tweaksOf, winnerOf } from './searching';

const FEW = ['xps', 'reno', 'no-gro', 'static-coalescing'];

test('"nothing helps" is a valid answer, with a reason for every tweak', async () => {
  const { answer, valid, tune } = analyse(
    await search({ noise: 0.002, unsupported: ['xps'] }, { tweaks: FEW }),
  );
  expect(answer).toMatch(/^Nothing helps/);
  expect(valid).toBe(true);
  expect(tune.decisions.map(({ tweak }) => tweak).sort()).toEqual(FEW.toSorted());
  expect(tune.decisions).toContainEqual({ tweak: 'xps', kept: false, reason: 'unsupported' });
});

test('a search lost in noise does not say that nothing helps', async () => {
  const { answer } = analyse(await search({ noise: 0.5, gains: { xps: 1.03 } }, { tweaks: ['xps', 'reno'] }));
  expect(answer).toMatch(/too noisy to judge (xps, reno|reno, xps)/);
});

test.each([
  ['throughput', /as large as throughput \+\d/],
  ['cpu', /as large as .*CPU.* -\d/],
])('a noisy screening that lets nothing through says how much %s could be hiding', async (metric, size) => {
  const searches = await overSeeds(20, async (seed) =>
    analyse(await search({ noise: 0.2, gains: { xps: 1.04 }, seed }, { tweaks: FEW }, { metric })),
  );
  const screenedOut = searches.filter(({ comparisons }) => comparisons.length === 0);
  expect(screenedOut).not.toEqual([]);
  for (const { answer } of screenedOut) {
    expect(answer).toMatch(/^The search could not tell.*Raise --budget/);
    expect(answer).toMatch(size);
  }
});

test('a search that tried nothing does not say that nothing helps', async () => {
  const onTrial = ({ tuning }) => (tuning === 'stock' ? invalidBecause('wrong-answer') : undefined);
  const answerOn = async (lab) => analyse(await search(lab, { tweaks: FEW })).answer;
  expect(await answerOn({ unsupported: FEW })).toMatch(/^No tweak could be tried/);
  expect(await answerOn({ onTrial })).toMatch(/^The base has no valid trial/);
});

test("a screening's interval is that of a least-squares fit", () => {
  const rows = screeningRows(3);
  // The product of two columns is orthogonal to every column, so all of it is left unexplained.
  const scores = rows.map(([a, b]) => [(a ? 3 : 0) + (a === b ? 1 : -1)]);
  expect(mainEffects(rows, scores)).toMatchObject(
    [3, 0, 0].map((mean) => ({ mean, standardError: expect.closeTo(1), degreesOfFreedom: 4 })),
  );
});

test('a gain that is gone on fresh trials is not claimed', async () => {
  let confirming = false;
  const testbed = simulatedLab({ capacityFactor: (_, on) => (on.has('xps') && !confirming ? 1.1 : 1) });
  const onActivity = ({ phase }) => (confirming ||= phase?.name === 'confirm');
  const { tune, answer } = analyse(
    await simulate(designFor(testbed, { tweaks: FEW }), testbed, { onActivity }),
  );
  expect(tune.winner).toBeNull();
  expect(tune.decisions.some(({ kept }) => kept)).toBe(false);
  expect(answer).toMatch(/^Nothing is shown to help/);
});

test('finds the three polling tweaks when none helps without the other two', async () => {
  const results = await search({ gains: { 'adaptive-coalescing+busy-poll+reuseport-cbpf': 1.1 } });
  expect(tweaksOf(winnerOf(results))).toEqual(['adaptive-coalescing', 'busy-poll', 'reuseport-cbpf']);
});

test('keeps one of two tweaks that do the same job', async () => {
  const capacityFactor = (_, on) => (on.has('xps') || on.has('reno') ? 1.1 : 1);
  expect(winnerOf(await search({ capacityFactor }, { tweaks: FEW }))).toMatch(/^stock,\+(xps|reno)$/);
});

test('survives a tweak that breaks the server', async () => {
  const onTrial = ({ tuning }) => (tuning.includes('reno') ? invalidBecause('wrong-answer') : undefined);
  expect(winnerOf(await search({ gains: { xps: 1.2 }, onTrial }, { tweaks: FEW }))).toBe('stock,+xps');
});

test('says what the winner costs at low load', async () => {
  const lab = { gains: { 'static-coalescing': 1.1 }, delays: { 'static-coalescing': 3 } };
  const { tune, answer } = analyse(await search(lab, { tweaks: FEW }));
  expect(tune.winner).toBe('stock,+static-coalescing');
  expect(tune.lowLoad.verdict).toBe('worse');
  expect(answer).toContain('At low load it costs: p50 latency +');
});

test('searches for less CPU per request when asked', async () => {
  const { tune } = analyse(
    await search({ gains: { xps: 1.1, reno: 0.9 } }, { tweaks: FEW }, { metric: 'cpu' }),
  );
  expect(tune.winner).toBe('stock,+xps');
  expect(tune.confirmation.ratio).toBeCloseTo(1 / 1.1, 1);
});

test('under a latency target, passes over a tweak that buys throughput with latency', async () => {
  const lab = {
    noise: 0.002,
    gains: { xps: 1.2, 'static-coalescing': 1.05 },
    delays: { 'static-coalescing': 3 },
  };
  const { tune, sweep } = analyse(
    await search(lab, { tweaks: FEW, slo: { percentile: 'p99', limitUs: 1000 } }),
  );
  expect(tune.winner).toBe('stock,+xps');
  expect(sweep.curves[1].highestRate / sweep.curves[0].highestRate).toBeCloseTo(1.2, 1);
});

test.each([{}, { all: true }])('finds the large gains within a short budget, given %j', async (request) => {
  const lab = { ...NOISY, gains: { optimize: 1.2, xps: 1.15 } };
  const results = await search(lab, { ...request, budgetSeconds: 1200 });
  expect(results.trials.length).toBeLessThanOrEqual(1200 / 15);
  expect(tweaksOf(winnerOf(results))).toEqual(['optimize', 'xps']);
});

test('refuses a budget that is too small', () => {
  expect(() => designFor(simulatedLab(), { budgetSeconds: 60 })).toThrow(/at least \d+ minutes.*--budget/);
});

test('tries no security trade-off unless allowed', () => {
  const risks = (request) =>
    designFor(simulatedLab(), request)
      .groups.flat()
      .map((name) => findTweak(name).risk);
  expect(risks({})).not.toContain('security');
  expect(risks({ maxRisk: 'security' })).toContain('security');
  expect(new Set(risks({ maxRisk: 'none' }))).toEqual(new Set(['none']));
  expect(() => risks({ tweaks: ['no-pti'] })).toThrow('add --max-risk security');
});

test.each([3, 4, 5, 12, 13, 30])(
  'in a screening of %i groups, any two meet in each way equally often',
  (groups) => {
    const rows = screeningRows(groups);
    const counts = new Set();
    for (let a = 0; a < groups; a++) {
      for (let b = 0; b < a; b++) counts.add(rows.filter((row) => row[a] && row[b]).length);
    }
    expect([...counts]).toEqual([rows.length / 4]);
  },
);
