import { analyse } from '../../../lib/experiment';
import { overSeeds, shareOf } from '../../rigs/simulated-lab';
import { NOISY, search, tweaksOf, UNTIL_DECIDED, winnerOf } from './searching';

const SEEDS = Number(process.env.TUNELAB_TEST_SEEDS ?? 40);
/** A true rate of 5% exceeds this in fewer than one set of seeds in 40. */
const RARELY = 0.05 + 2 * Math.sqrt((0.05 * 0.95) / SEEDS);
const FEW = ['xps', 'reno', 'no-gro'];
const IN_TURNS = { turns: true, noise: 0.1, processNoise: 0.025 };

const searches = (lab, request) =>
  overSeeds(SEEDS, async (seed) => analyse(await search({ ...lab, seed }, request, UNTIL_DECIDED)));
const saysNothingHelps = ({ answer }) => answer.startsWith('Nothing helps');

/** Whether the search's last word on the tweak excludes its true gain. */
const missesTruth =
  (tweak, truth) =>
  ({ tune: { confirmation, ceilings }, arms }) => {
    if (!confirmation) return (ceilings.find((each) => each.tweak === tweak).ratio ?? Infinity) < truth;
    const expected = arms.find(({ id }) => id === confirmation.to).spec.tuning.includes(tweak) ? truth : 1;
    return confirmation.low > expected || confirmation.high < expected;
  };

test('finds three helpful tweaks and a pair that helps only together, and leaves out the rest', async () => {
  const gains = { optimize: 1.08, xps: 1.05, noqueue: 1.04, 'irq-affinity+no-gro': 1.06, reno: 0.94 };
  const found = await overSeeds(SEEDS, async (seed) =>
    tweaksOf(winnerOf(await search({ ...NOISY, gains, seed }, {}, UNTIL_DECIDED))),
  );
  expect(
    shareOf(found, (set) => set?.join() === 'irq-affinity,no-gro,noqueue,optimize,xps'),
  ).toBeGreaterThanOrEqual(0.9);
});

test.each([
  ['whole trials', { noise: 0.05, drift: 0.005 }, {}],
  ['turns', IN_TURNS, { budgetSeconds: 60 }],
])('seldom claims a gain where nothing helps, in %s', async (_, lab, request) => {
  const results = await searches(lab, { tweaks: FEW, ...request });
  expect(shareOf(results, ({ tune }) => tune.winner)).toBeLessThanOrEqual(0.05);
});

test.each([
  ['in turns', 'xps', IN_TURNS, { tweaks: FEW, budgetSeconds: 60 }],
  [
    'across boots',
    'no-pti',
    { reboots: true, noise: 0.005, bootNoise: 0.02 },
    { tweaks: [...FEW, 'no-pti'], maxRisk: 'security' },
  ],
])('%s, covers a true gain of 2.5%% and seldom says that nothing helps', async (_, tweak, lab, request) => {
  const results = await searches({ ...lab, gains: { [tweak]: 1.025 } }, request);
  expect(shareOf(results, missesTruth(tweak, 1.025))).toBeLessThanOrEqual(RARELY);
  expect(shareOf(results, saysNothingHelps)).toBeLessThanOrEqual(0.05);
});
