import { analyse } from '../../../lib/experiment';
import { ablationDesign, combinationDesign } from '../../../lib/experiment/types/ablate/design';
import { parseTweakList } from '../../../lib/experiment/search/tweak-lists';
import { parseTuning, planFor } from '../../../lib/tuning';
import { CONDITIONS, methodWith, simulate, simulatedLab } from '../../rigs/simulated-lab';

const TRIO = 'adaptive-coalescing+busy-poll+reuseport-cbpf';
const ablation = (request) => ablationDesign(request, CONDITIONS, methodWith());
const combinations = (list) =>
  combinationDesign({ tuning: '9', group: parseTweakList(list) }, CONDITIONS, methodWith());
const measure = async (design, lab) =>
  analyse(await simulate(design, simulatedLab({ noise: 0.002, ...lab })));

test('tweaks that need each other do nothing alone, and are each missed from the full set', async () => {
  const { comparisons } = await measure(ablation({ base: '4', full: '6' }), {
    gains: { [TRIO]: 1.3, xps: 1.1 },
  });
  const better = (role) =>
    comparisons
      .filter((each) => each.role === role && each.verdict === 'better')
      .map(({ label }) => label)
      .sort();
  expect(better('added')).toEqual(['xps']);
  expect(better('removed')).toEqual([...TRIO.split('+'), 'xps']);
});

test('a tweak that the lab lacks is given no gain, and is not measured', async () => {
  const { comparisons, arms, valid } = await measure(ablation({ base: '4', full: '5' }), {
    unsupported: ['xps'],
  });
  expect(comparisons.filter(({ label }) => label === 'xps')).toMatchObject(
    Array(2).fill({ unchanged: true, ratio: null }),
  );
  expect(arms.find(({ id }) => id === 'base with xps').sameAs).toBe('base');
  expect(valid).toBe(true);
});

test.each([
  [{ [TRIO]: 1.3 }, 1.3, 'need each other'],
  [{ 'busy-poll': 1.2, 'reuseport-cbpf': 1.1 }, 1, 'work independently'],
  [{ 'busy-poll': 1.2, 'reuseport-cbpf': 1.2, 'busy-poll+reuseport-cbpf': 1 / 1.2 }, 1 / 1.2, 'overlap'],
])('every combination of a group with the gains %j', async (gains, ratio, meaning) => {
  const { arms, comparisons, answer } = await measure(combinations('Polling'), { gains });
  expect(arms).toHaveLength(8);
  expect(comparisons.at(-1)).toMatchObject({ role: 'interaction', ratio: expect.closeTo(ratio, 1) });
  expect(answer).toContain(meaning);
});

test('no tweak outside a group hides one of its members', () => {
  const plans = combinations('polling').arms.map(({ spec }) =>
    JSON.stringify(planFor(parseTuning(spec.tuning)).settings),
  );
  expect(new Set(plans).size).toBe(8);
});

test('from stock, taking a tweak away leaves the host as it was, with no burden put in its place', () => {
  const { arms } = ablation({ base: 'stock', full: 'stock,+xps,+reno' });
  expect(arms.find(({ id }) => id === 'full without xps').spec.tuning).toBe('stock,+reno');
});

test.each([
  [() => ablation({ base: '5', full: 'locality' }), 'the same tuning'],
  [() => ablation({ base: '0', full: 'stock,+xps' }), 'Use --base stock'],
  [() => ablation({ base: '5', full: '6', tweaks: ['xps'] }), 'xps is the same in "5" and "6"'],
  [() => combinations('xps'), 'takes 2 to 5 tweaks'],
  [() => combinations('application,locality'), 'this one has 8'],
  [() => combinations('xps,-reno'), 'without signs'],
  [() => combinations('xps,busypol'), 'busy-poll'],
])('refuses a design that cannot be meant (%#)', (make, message) => {
  expect(make).toThrow(message);
});
