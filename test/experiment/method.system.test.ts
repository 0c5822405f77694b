// The method's promises, tested where the truth is known.
import { gateMethodOf } from '../../lib/cli/experiment/gate';
import { judgeFamily, welchEstimate } from '../../lib/experiment';
import { valuesOf } from '../../lib/experiment/analysis/arms';
import { judgePhase } from '../../lib/experiment/analysis/comparisons';
import { ladderDesign } from '../../lib/experiment/types/ladder/design';
import { judgeGate } from '../../lib/experiment/analysis/gate';
import { compareDesign } from '../../lib/experiment/types/compare/design';
import { History } from '../../lib/experiment/history';
import { EXTREME } from '../../lib/tuning';
import {
  CONDITIONS,
  methodWith,
  overSeeds,
  shareOf,
  simulate,
  simulatedLab,
  untilDecided,
} from '../rigs/simulated-lab';

const SEEDS = Number(process.env.TUNELAB_TEST_SEEDS ?? 400);
const CLOUD = { noise: 0.01, bootNoise: 0.02, drift: 0.003, reboots: true };
// No interval fits so small a margin, so `same` cannot hide a false alarm.
const CRITERIA = { margin: 1e-6, higherIsBetter: true };

async function climb(seed, lab, method = {}) {
  const design = ladderDesign(EXTREME, CONDITIONS, methodWith({ seed, margin: CRITERIA.margin, ...method }));
  return History.of(await simulate(design, simulatedLab({ ...lab, seed })));
}

const judged = (history) => judgePhase(history.phases[0], history);
const raisesAlarm = (judgements) =>
  judgements.some(({ verdict }) => verdict === 'better' || verdict === 'worse');

/** The stages in order, each one's runs taken as independent. It gets Holm's correction too. */
async function naiveClimb(seed, lab) {
  const history = await climb(seed, lab, { protocol: 'article' });
  const rates = (arm) => valuesOf(history.scored(arm), 'throughput');
  return judgeFamily(
    history.phases[0].contrasts.map(({ from, to }) => welchEstimate(rates(from), rates(to))),
    CRITERIA,
  );
}

describe('on a lab with drift and boot-to-boot noise', () => {
  test('about 5% of whole ladders raise a false alarm', async () => {
    const alarms = shareOf(
      await overSeeds(SEEDS, async (seed) => raisesAlarm(judged(await climb(seed, CLOUD)))),
    );
    expect(alarms).toBeGreaterThan(0.015);
    expect(alarms).toBeLessThan(0.08);
  });

  test('about 95% of intervals cover the true gain, within a boot and across a reboot', async () => {
    const lab = { ...CLOUD, gains: { 'no-pti': 1.1, xps: 1.03 } };
    const ladders = await overSeeds(SEEDS, async (seed) => judged(await climb(seed + SEEDS, lab)));
    for (const [stage, truth] of [
      [2, 1.1],
      [5, 1.03],
    ]) {
      const covered = shareOf(
        ladders,
        (steps) => steps[stage - 1].low <= truth && truth <= steps[stage - 1].high,
      );
      expect(covered).toBeGreaterThan(0.915);
      expect(covered).toBeLessThan(0.985);
    }
  });

  test('climbing once, in order, fails both tests', async () => {
    const ladders = await overSeeds(SEEDS / 4, (seed) => naiveClimb(seed, CLOUD));
    expect(shareOf(ladders, raisesAlarm)).toBeGreaterThan(0.4);
    expect(shareOf(ladders, ([, { low, high }]) => low <= 1 && 1 <= high)).toBeLessThan(0.6);
  });
});

describe('with turns, and 3% of luck in each start of a server', () => {
  async function compare(method, gain, arms = 2) {
    const specs = Array.from({ length: arms }, (_, index) => ({
      ...CONDITIONS,
      tuning: index ? 'stock,+xps' : 'stock',
    }));
    const lab = simulatedLab({
      seed: method.seed,
      turns: true,
      noise: 0.1,
      processNoise: 0.03,
      gains: { xps: gain },
    });
    const history = History.of(await simulate(compareDesign(specs, method), lab));
    return { history, seconds: lab.state.seconds };
  }
  const overMethod = (method, gain, arms?) =>
    overSeeds(SEEDS, async (seed) =>
      judged((await compare({ ...method, seed, margin: CRITERIA.margin }, gain, arms)).history),
    );

  describe.each([
    ['a number of rounds', methodWith({ rounds: 10 })],
    ['the clock', untilDecided(20, { stopping: { budgetSeconds: 20 } })],
    ['a verdict or the clock', untilDecided(40)],
  ])('stopping by %s', (_, method) => {
    test('raises about 5% of false alarms in a family', async () => {
      const alarms = shareOf(await overMethod(method, 1, 3), raisesAlarm);
      expect(alarms).toBeGreaterThan(0.015);
      expect(alarms).toBeLessThan(0.075);
    });

    test('covers the true gain about 95% of the time', async () => {
      const covered = shareOf(
        await overMethod(method, 1.035),
        ([{ low, high }]) => low <= 1.035 && 1.035 <= high,
      );
      expect(covered).toBeGreaterThan(0.92);
      expect(covered).toBeLessThan(0.99);
    });
  });

  const gates = (gain) =>
    overSeeds(SEEDS / 4, async (seed) => {
      const { history, seconds } = await compare(
        untilDecided(100, { seed, ...gateMethodOf({ gate: true }) }),
        gain,
      );
      return { seconds, status: judgeGate(history.phases[0], history).status };
    });

  test('the default gate stops a 4% loss within a minute', async () => {
    expect(
      shareOf(await gates(1 / 1.04), ({ status, seconds }) => status === 3 && seconds < 60),
    ).toBeGreaterThanOrEqual(0.95);
  });

  test('it passes an unchanged server', async () => {
    const outcomes = await gates(1);
    expect(shareOf(outcomes, ({ status }) => status === 0)).toBeGreaterThanOrEqual(0.9);
    expect(shareOf(outcomes, ({ status }) => status === 3)).toBeLessThanOrEqual(0.05);
  });

  test('and seldom one that loses just the margin', async () => {
    expect(shareOf(await gates(1 / 1.02), ({ status }) => status === 0)).toBeLessThanOrEqual(0.05);
  });
});
