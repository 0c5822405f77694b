import { lengthOn } from '../../../lib/cli/commands/ladder';
import { methodOf } from '../../../lib/cli/experiment/method';
import { analyse } from '../../../lib/experiment';
import { History } from '../../../lib/experiment/history';
import { forecast } from '../../../lib/experiment/runner/forecast';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import { tuneDesign } from '../../../lib/experiment/types/tune/design';
import { ladderDesign } from '../../../lib/experiment/types/ladder/design';
import { EXTREME } from '../../../lib/tuning';
import { simulatedAws } from '../../rigs/simulated-aws';
import {
  BASE_RATE,
  CONDITIONS,
  normalSource,
  overSeeds,
  shareOf,
  simulate,
  simulatedLab,
} from '../../rigs/simulated-lab';
import { designFor, UNTIL_DECIDED } from '../tune/searching';

const SEEDS = Number(process.env.TUNELAB_TEST_SEEDS ?? 20);
const rates = EXTREME.stages.map(({ published }) => published.requestsPerSecond);
const gains = Object.fromEntries(
  EXTREME.stages.slice(1).map(({ tweaks }, below) => [tweaks.at(-1), rates[below + 1] / rates[below]]),
);
const rateAt = (stage) => (BASE_RATE * rates[stage]) / rates[0];

const TWRK = { ...CONDITIONS, load: 'twrk' };

/** As the command would run it. */
async function runOn(lab, design) {
  const { ceiling } = forecast(new History(design, lab.description.lab), lab);
  const controls = { clock: () => lab.state.seconds, ceilingSeconds: ceiling.seconds };
  const analysis = analyse(await simulate(design, lab, controls));
  const step = (to) => analysis.comparisons.find((each) => each.role === 'step' && each.to === `${to}`);
  return { ...lab.state, ceiling, analysis, step };
}

/** The default ladder, with the article's gains. */
const climb = (seed, changes = {}) =>
  runOn(
    simulatedAws({ seed, gains, noise: 0.02, bootNoise: 0.01, ...changes }),
    ladderDesign(EXTREME, TWRK, methodOf({ lab: 'aws', seed }, lengthOn(1))),
  );

describe('the default ladder on AWS, at 2% noise', () => {
  let runs;
  beforeAll(async () => (runs = await overSeeds(SEEDS, climb)));
  const most = (valueOf) => Math.max(...runs.map(valueOf));

  test('takes at most 25 minutes, 9 reboots and 60 commands', () => {
    expect(most(({ seconds }) => seconds)).toBeLessThanOrEqual(25 * 60);
    expect(most(({ ceiling }) => ceiling.seconds)).toBeLessThanOrEqual(25 * 60);
    expect(most(({ reboots }) => reboots)).toBeLessThanOrEqual(9);
    expect(most(({ commands }) => commands)).toBeLessThanOrEqual(60);
  });

  test('shows the gains of stages 8 and 9', () => {
    expect(
      shareOf(runs, ({ step }) => [8, 9].every((to) => step(to).verdict === 'better')),
    ).toBeGreaterThanOrEqual(0.9);
  });

  test('takes boots as the samples of a step that crosses one, and its intervals cover the truth', () => {
    expect([2, 4].map((to) => runs[0].step(to).pairs)).toEqual([3, 3]);
    const steps = runs.flatMap(({ analysis }) => analysis.comparisons);
    const covers = ({ from, to, low, high }) =>
      low <= rates[to] / rates[from] && rates[to] / rates[from] <= high;
    expect(shareOf(steps, covers)).toBeGreaterThanOrEqual(0.95 - 2 * Math.sqrt((0.05 * 0.95) / steps.length));
  });
});

test('behind a hard cap, rates are lower bounds and the steps above it are judged by CPU', async () => {
  const { analysis, step, said } = await climb(1, { cap: () => (rateAt(5) + rateAt(6)) / 2 });
  expect(analysis.arms.filter(({ throttled }) => throttled).map(({ id }) => id)).toEqual([
    '6',
    '7',
    '8',
    '9',
  ]);
  expect([5, 6, 7, 9].map(step)).toMatchObject(
    ['throughput', 'throughput', 'cpu', 'cpu'].map((metric) => ({ metric, verdict: 'better' })),
  );
  expect(analysis.answer).toMatch(/throughput \+[\d.]+% or more/);
  expect(analysis.cautions.filter((note) => note.includes('lower bound'))).toHaveLength(1);
  expect(said.length).toBeLessThanOrEqual(1);
});

test.each([
  ['every trial is throttled', { cap: () => 1000 }],
  [
    'half of the top stages are',
    { cap: ((normal) => () => (normal() > 0 ? rateAt(5) : Infinity))(normalSource(7)) },
  ],
  ['reboots take three minutes', { rebootSeconds: 180 }],
])('it ends within the announced time when %s', async (_, changes) => {
  for (const { seconds, ceiling, analysis } of await overSeeds(3, (seed) => climb(seed, changes))) {
    expect(seconds).toBeLessThanOrEqual(ceiling.seconds);
    expect(analysis).toMatchObject({ finished: true, valid: true });
    expect(analysis.comparisons.map(({ verdict }) => verdict)).not.toContain('worse');
  }
});

test('`compare` and `tune` decide on live settings within one boot', async () => {
  const labOf = () => simulatedAws({ gains: { xps: 1.08, noqueue: 1.05 }, noise: 0.02, tuning: '4' });
  const method = methodOf({ lab: 'aws', seed: 1 });
  const specs = ['7', '8'].map((tuning) => ({ ...TWRK, tuning }));
  const compared = await runOn(labOf(), compareDesign(specs, method));
  expect(compared).toMatchObject({ reboots: 0, analysis: { comparisons: [{ verdict: 'better' }] } });

  const lab = labOf();
  const request = {
    base: { ...TWRK, tuning: '4' },
    tweaks: ['xps', 'busy-poll', 'no-gro'],
    maxRisk: 'availability',
  };
  const tuned = await runOn(lab, tuneDesign(request, method, lab));
  expect(tuned).toMatchObject({ reboots: 0, analysis: { tune: { winner: '4,+xps' } } });
  for (const { seconds, ceiling } of [compared, tuned]) expect(seconds).toBeLessThanOrEqual(ceiling.seconds);
});

test('a local search with a budget ends within what it announced, however slow its starts prove', async () => {
  const local = simulatedLab({ turns: true, gains: { xps: 1.1 }, identity: { sharedKernel: true } });
  async function* runRound(specs, options) {
    for await (const trial of local.runRound(specs, options)) {
      local.state.seconds += 15;
      yield trial;
    }
  }
  // As a real lab's does, its forecast learns from the first start.
  const forecastRound = (specs, options) =>
    local.state.trials > 0 ? { seconds: 16 * specs.length } : local.forecastRound(specs, options);
  const lab = { ...local, runRound, forecastRound };
  const design = designFor(lab, { tweaks: ['xps', 'reno', 'no-gro'], budgetSeconds: 100 }, UNTIL_DECIDED);
  const { ceiling } = forecast(new History(design, lab.description.lab), lab);
  const results = await simulate(design, lab, {
    clock: () => lab.state.seconds,
    ceilingSeconds: ceiling.seconds,
  });
  expect(results.finished).toBe(false);
  expect(lab.state.seconds).toBeLessThanOrEqual(ceiling.seconds);
});
