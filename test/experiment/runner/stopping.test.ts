import { analyse, anytimePValue, anytimeQuantile } from '../../../lib/experiment';
import { History } from '../../../lib/experiment/history';
import { forecast, secondsToProveLoss } from '../../../lib/experiment/runner/forecast';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import { ladderDesign } from '../../../lib/experiment/types/ladder/design';
import { EXTREME } from '../../../lib/tuning';
import {
  CONDITIONS,
  invalidBecause,
  methodWith,
  simulate,
  simulatedLab,
  untilDecided,
} from '../../rigs/simulated-lab';

const TURNS = { turns: true, noise: 0.1, processNoise: 0.02 };
const compare = (method, tunings = ['stock', 'stock,+xps']) =>
  compareDesign(
    tunings.map((tuning) => ({ ...CONDITIONS, tuning })),
    method,
  );

async function measure(design, options) {
  const lab = simulatedLab({ ...TURNS, ...options });
  const results = await simulate(design, lab);
  return { ...analyse(results), trials: results.trials, seconds: lab.state.seconds };
}

test.each([8, 30, 500])('the anytime interval and p-value agree with the paper at %i samples', (n) => {
  const k = (0.05 ** 2 / (n + 1)) ** (1 / n);
  const inDeviations = Math.sqrt(((n + 1) * (1 - k)) / (k * (n + 1) - 1));
  expect(anytimeQuantile(0.05, n)).toBeCloseTo(inDeviations * Math.sqrt(n - 1), 9);
  expect(anytimePValue(anytimeQuantile(0.05, n), n)).toBeCloseTo(0.05, 9);
});

test('a clear gain ends the experiment early, and the profiles still follow', async () => {
  const design = compare(untilDecided(100, { profile: true }));
  const { method, comparisons, arms } = await measure(design, { gains: { xps: 1.3 } });
  expect(method).toMatchObject({ stoppedBy: 'decided', trials: 'turns' });
  expect(method.rounds).toBeLessThan(12);
  expect(comparisons).toMatchObject([{ verdict: 'better', pairs: method.rounds }]);
  expect(arms.map(({ profileTrial }) => profileTrial > 2 * method.rounds)).toEqual([true, true]);
});

test('an undecided one ends within its budget, as forecast, and says what it rules out', async () => {
  const design = compare(untilDecided(20));
  const lab = simulatedLab(TURNS);
  const expected = forecast(new History(design, lab.description.lab), lab);
  const { method, seconds, answer, trials } = await measure(design, { processNoise: 0.1 });
  expect(method.stoppedBy).toBe('budget');
  expect(seconds).toBeLessThanOrEqual(20);
  expect(expected).toMatchObject({ trials: trials.length, seconds: expect.closeTo(seconds), atMost: true });
  expect(answer).toMatch(/inconclusive, .* That rules out a loss above [\d.]+% and a gain above [\d.]+%\.$/);
});

test('reading the arms back counts against the budget, but building does not', async () => {
  const lab = simulatedLab({ ...TURNS, processNoise: 0.2 });
  let reading = 0;
  const readBack = (spec) => ((reading += reading ? 5 : 300), lab.readBack(spec));
  const design = compare(untilDecided(20), ['stock', 'stock,+xps', 'stock,+reno']);
  const results = await simulate(design, { ...lab, readBack }, { clock: () => reading });
  expect(analyse(results).method).toMatchObject({ stoppedBy: 'budget', rounds: 5 });
  expect(lab.state.seconds).toBeCloseTo(9);
});

test("a host's notice and a missing profile are cautions, each told once", async () => {
  const [fallback, missing, minor] = ['Uses tunelab-server.', 'No profile: no perf.', 'No locality.'];
  const lab = simulatedLab({
    onTrial: ({ profile }) => ({ notices: [fallback, minor, ...(profile ? [missing] : [])] }),
  });
  lab.description.status.notices.push(fallback);
  const { cautions, notes } = analyse(await simulate(compare(methodWith({ profile: true })), lab));
  expect(cautions).toEqual([fallback, missing]);
  expect(notes).toContain(minor);
});

test('the forecast follows the real pace once a round is measured', async () => {
  const lab = { ...simulatedLab(), forecastRound: () => ({ method: 'whole', seconds: 1 }) };
  const forecasts = [];
  const onActivity = ({ history }) => history && forecasts.push(forecast(history, lab).seconds);
  await simulate(compare(methodWith({ rounds: 3 })), lab, { onActivity });
  expect(forecasts).toEqual([3, 60, 30]);
});

test('the wide intervals of the first rounds do not stretch the forecast, and lasting noise does', async () => {
  const stopping = { budgetSeconds: 600, usualSeconds: 40, whenDecided: true };
  const longestForecast = async (processNoise) => {
    const [lab, forecasts] = [simulatedLab({ turns: true, processNoise }), []];
    const onActivity = ({ history }) => history && forecasts.push(forecast(history, lab).seconds);
    await simulate(compare(untilDecided(0, { stopping, margin: 0.001 })), lab, { onActivity });
    return Math.max(...forecasts);
  };
  expect(await longestForecast(0.02)).toBeLessThanOrEqual(40);
  expect(await longestForecast(0.2)).toBeGreaterThan(80);
});

test('a loss in the first round gets a forecast of its own, and a gain none', async () => {
  const afterFirstRound = async (xps) => {
    const [lab, seen] = [simulatedLab({ turns: true, noise: 0, processNoise: 0.005, gains: { xps } }), []];
    const onActivity = ({ type, round, phase, history }) =>
      type === 'measuring' &&
      round === 2 &&
      seen.push(secondsToProveLoss(phase, history, lab), lab.state.seconds);
    await simulate(compare(untilDecided(100)), lab, { onActivity });
    return { expected: seen[0], taken: lab.state.seconds - seen[1] };
  };
  const { expected, taken } = await afterFirstRound(0.95);
  expect(Math.abs(expected / taken - 1)).toBeLessThan(0.3);
  expect((await afterFirstRound(1.05)).expected).toBeUndefined();
});

test('stages that change nothing get no trials, and the next is compared through them', async () => {
  const design = ladderDesign(EXTREME, CONDITIONS, methodWith(), { stages: [3, 4, 5] });
  const lab = { unsupported: ['no-iptables'], gains: { xps: 1.2 } };
  const { trials, arms, comparisons } = await measure(design, lab);
  expect(new Set(trials.map(({ arm }) => arm))).toEqual(new Set(['3', '5']));
  expect(arms[1].sameAs).toBe('3');
  expect(arms[1].tweaks).toContainEqual(
    expect.objectContaining({ name: 'no-iptables', state: 'unsupported' }),
  );
  expect(comparisons).toMatchObject([
    { unchanged: true },
    { verdict: 'better', pairs: 6 },
    { verdict: 'better' },
  ]);
});

describe('blame', () => {
  test("a trial that the lab spoiled is repeated together with its base's", async () => {
    const onTrial = (_, number) => (number === 1 ? invalidBecause('client-lost') : undefined);
    const { trials, comparisons } = await measure(compare(methodWith({ rounds: 2 })), { onTrial });
    expect(trials.map(({ round, attempt }) => `${round}.${attempt}`).join()).toBe('1.1,1.1,1.2,1.2,2.1,2.1');
    expect(comparisons[0].pairs).toBe(2);
    expect(comparisons[0].failures).toBeUndefined();
  });

  test('an arm that fails more often than its base is worse, however fast', async () => {
    let starts = 0;
    const onTrial = ({ tuning }) =>
      tuning !== 'stock' && ++starts % 3 === 0
        ? invalidBecause('wrong-responses', { blame: 'arm' })
        : undefined;
    const { comparisons, answer } = await measure(compare(methodWith()), { onTrial, gains: { xps: 2 } });
    expect(comparisons).toMatchObject([{ verdict: 'worse', failures: { from: 0, to: 2 }, pairs: 4 }]);
    expect(answer).toContain('failed in 2 of 6 starts');
  });

  test('a tweak that cannot be applied loses its arm after one trial, and the others go on', async () => {
    const design = compare(untilDecided(100), ['stock', 'stock,+reno', 'stock,+xps']);
    const { arms, comparisons, method } = await measure(design, { failing: ['reno'], gains: { xps: 1.3 } });
    expect(arms[1].failures).toMatchObject({ count: 1, starts: 1 });
    expect(comparisons.map(({ verdict }) => verdict)).toEqual(['invalid', 'better']);
    expect(method.stoppedBy).toBe('decided');
  });
});
