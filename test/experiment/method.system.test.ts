// The method's promises, tested where the truth is known.
import { judgeFamily, welchEstimate } from '../../lib/experiment';
import { valuesOf } from '../../lib/experiment/analysis/arms';
import { comparePhase } from '../../lib/experiment/analysis/comparisons';
import { ladderDesign } from '../../lib/experiment/types/ladder/design';
import { History } from '../../lib/experiment/history';
import { EXTREME } from '../../lib/tuning';
import { CONDITIONS, methodWith, overSeeds, shareOf, simulate, simulatedLab } from '../rigs/simulated-lab';

const SEEDS = Number(process.env.TUNELAB_TEST_SEEDS ?? 400);
const CLOUD = { noise: 0.01, bootNoise: 0.02, drift: 0.003, reboots: true };
// No interval fits so small a margin, so `same` cannot hide a false alarm.
const CRITERIA = { margin: 1e-6, higherIsBetter: true };

async function climb(seed, lab, method = {}) {
  const design = ladderDesign(EXTREME, CONDITIONS, methodWith({ seed, margin: CRITERIA.margin, ...method }));
  return History.of(await simulate(design, simulatedLab({ ...lab, seed })));
}

const judged = (history) => comparePhase(history.phases[0], history);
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
