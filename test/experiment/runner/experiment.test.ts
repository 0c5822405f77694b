import { analyse } from '../../../lib/experiment';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import { ladderDesign } from '../../../lib/experiment/types/ladder/design';
import { History } from '../../../lib/experiment/history';
import { forecast } from '../../../lib/experiment/runner/forecast';
import { EXTREME } from '../../../lib/tuning';
import { CONDITIONS, invalidBecause, methodWith, simulate, simulatedLab } from '../../rigs/simulated-lab';

const ladder = (method = {}) => ladderDesign(EXTREME, CONDITIONS, methodWith(method));
const compare = (tunings, method = {}) =>
  compareDesign(
    tunings.map((tuning) => ({ ...CONDITIONS, tuning })),
    methodWith(method),
  );
const orderOf = ({ trials }, round) =>
  trials
    .filter((trial) => trial.round === round)
    .map(({ arm }) => arm)
    .join('');

describe('the schedule', () => {
  test('measures every stage once a round, in a fresh order that the seed fixes', async () => {
    const [results, again, other] = await Promise.all([1, 1, 2].map((seed) => simulate(ladder({ seed }))));
    const orders = [1, 2, 3, 4, 5, 6].map((round) => orderOf(results, round));
    expect(orders.map((order) => [...order].sort().join(''))).toEqual(Array(6).fill('0123456789'));
    expect(new Set(orders).size).toBe(6);
    expect(orderOf(again, 1)).toBe(orders[0]);
    expect(orderOf(other, 1)).not.toBe(orders[0]);
  });

  test('boots each group afresh in each round, and only once', async () => {
    const { trials } = await simulate(ladder(), simulatedLab({ reboots: true }));
    const boots = [...new Set(trials.map(({ result }) => result.bootId))].map((bootId) =>
      trials
        .filter(({ result }) => result.bootId === bootId)
        .map(({ arm }) => arm)
        .sort()
        .join(''),
    );
    expect(boots.toSorted()).toEqual(['01', '23', '456789'].flatMap((group) => Array(6).fill(group)));
    expect(new Set(boots.filter((_, index) => index % 3 === 0)).size).toBeGreaterThan(1);
  });

  test('tunings of one boot group share one boot', async () => {
    const lab = simulatedLab({ reboots: true, tuning: '9' });
    await simulate(compare(['5', '6']), lab);
    expect(lab.state.boots).toBe(0);
  });

  test("the article's protocol goes in order, takes medians and gives no verdict", async () => {
    const rates = [100, 900, 110, 220, 200, 1];
    const onTrial = (_, number) => ({
      measurement: { requests: 1, requestsPerSecond: rates[number - 1], latencyUs: {} },
    });
    const design = ladderDesign(EXTREME, CONDITIONS, methodWith({ protocol: 'article', rounds: 3 }), {
      stages: [0, 1],
    });
    const results = await simulate(design, simulatedLab({ onTrial }));
    const { comparisons, notes } = analyse(results);
    expect(results.trials.map(({ arm }) => arm).join('')).toBe('000111');
    expect(comparisons).toMatchObject([{ ratio: 200 / 110, low: null, verdict: 'inconclusive' }]);
    expect(notes[0]).toContain('cannot tell a gain from');
  });

  test('a profile is an extra trial that counts in no figure', async () => {
    const lab = simulatedLab({ capacityFactor: ({ profile }) => (profile ? 0.01 : 1) });
    const [arm] = analyse(await simulate(compare(['0', '1'], { profile: true }), lab)).arms;
    expect(arm.points).toHaveLength(6);
    expect(arm.profileTrial).toBeGreaterThan(12);
    expect(arm.levels.throughput.value).toBeGreaterThan(95_000);
  });
});

test.each([[{}], [{ protocol: 'article' }], [{ profile: true }]])(
  'the forecast for %j is what then happens',
  async (method) => {
    const lab = simulatedLab({ reboots: true, identity: { pricePerHour: 3.6 } });
    const expected = forecast(new History(ladder(method), lab.description.lab), lab);
    await simulate(ladder(method), lab);
    expect(expected).toMatchObject({ trials: lab.state.trials, reboots: lab.state.boots });
    expect(expected.seconds).toBe(lab.state.trials * 15 + lab.state.boots * 60);
    expect(expected.cost).toBeCloseTo(expected.seconds / 1000);
  },
);

describe('an invalid trial', () => {
  test('is kept, shown, tried again and never averaged', async () => {
    const spoiled = {
      ...invalidBecause('socket-errors'),
      measurement: { requests: 1, requestsPerSecond: 1, latencyUs: {} },
    };
    const lab = simulatedLab({ onTrial: (_, number) => (number === 3 ? spoiled : undefined) });
    const { invalidTrials, comparisons, valid } = analyse(await simulate(compare(['0', '1']), lab));
    expect(invalidTrials).toMatchObject([
      { trial: 3, round: 2, attempt: 1, problems: [{ check: 'socket-errors' }] },
    ]);
    expect(comparisons).toMatchObject([{ pairs: 6, ratio: expect.closeTo(1, 1) }]);
    expect(valid).toBe(true);
  });

  test('is not tried for ever, and a tuning that never works makes the result invalid', async () => {
    const lab = simulatedLab({
      onTrial: ({ tuning }) => (tuning === '1' ? invalidBecause('wrong-answer') : undefined),
    });
    const { invalidTrials, comparisons, valid } = analyse(await simulate(compare(['0', '1']), lab));
    expect([invalidTrials.length, comparisons[0].verdict, valid]).toEqual([6, 'invalid', false]);
  });
});

describe('the tuning that was found comes back', () => {
  const failingAt = (failure) =>
    simulatedLab({ tuning: '3', onTrial: (_, number) => (number === 4 ? failure() : undefined) });
  const lose = () => {
    throw new Error('The server is gone.');
  };

  test('at the end', async () => {
    const lab = simulatedLab({ tuning: '3' });
    await simulate(compare(['0', '9']), lab);
    expect(lab.state).toMatchObject({ tuning: '3', trials: 12 });
  });

  test('on Ctrl-C', async () => {
    const controller = new AbortController();
    const lab = failingAt(() => controller.abort());
    await expect(simulate(compare(['0', '9']), lab, { signal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(lab.state).toMatchObject({ tuning: '3', trials: 4 });
  });

  test('after a failure', async () => {
    const lab = failingAt(lose);
    await expect(simulate(compare(['0', '9']), lab)).rejects.toThrow('The server is gone.');
    expect(lab.state.tuning).toBe('3');
  });

  test('or the error says that it did not, without hiding the first failure', async () => {
    const lab = { ...failingAt(lose), restore: () => Promise.reject(new Error('No route.')) };
    await expect(simulate(compare(['0', '9']), lab)).rejects.toThrow(
      /is gone.\n.*not back at the tuning "3": No route/,
    );
  });

  test('but a local lab that has vanished needs no putting back', async () => {
    const local = simulatedLab({ identity: { kind: 'local' }, onTrial: lose });
    const lab = { ...local, restore: () => Promise.reject(new Error('No route.')) };
    await expect(simulate(compare(['0', '9']), lab)).rejects.toThrow(/^The server is gone\.$/);
  });
});
