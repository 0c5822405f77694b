/** What an experiment relies on, of a simulated testbed and a real one alike. */
import { GUESSED_PACE } from '../../lib/measure/trial/pace';

const shape = { connections: 8, durationSeconds: 0.4, warmupSeconds: 0.1 };
export const specOf = (tuning, changes = {}) => ({
  tuning,
  server: 'tunelab-server',
  load: 'tunelab-load',
  shape,
  ...changes,
});

/** With `autoDuration` it is measured briefly, yet has room for the long turns that a busy machine needs. */
export const roomy = (spec) => ({ ...spec, shape: { ...spec.shape, durationSeconds: 10 } });

/** Spares a round the seconds in which it would learn how long its servers warm up. */
export const asIfKnown = (specs) => ({ paces: specs.map(() => ({ ...GUESSED_PACE, crowd: specs.length })) });

/** In the order in which they came. */
export async function trialsOf(testbed, specs, options = {}) {
  const trials = [];
  for await (const trial of testbed.runRound(specs, { seed: 'test', ...options })) trials.push(trial);
  return trials;
}

export const resultsOf = async (testbed, specs, options = {}) =>
  (await trialsOf(testbed, specs, options)).sort((a, b) => a.index - b.index).map(({ result }) => result);

/** `tweaks` names one that `changes` this lab, one that is `unsupported` on it, and one that is `failing`. */
export function testbedContract(testbed, { changes, unsupported, failing }) {
  const [base, changed] = [specOf('stock'), specOf(`stock,+${changes}`)];

  test('arms take turns, and each gives one trial with the settings that were read back', async () => {
    const specs = [changed, base, base].map(roomy);
    expect(testbed().forecastRound(specs, { autoDuration: true })).toEqual({
      method: 'turns',
      seconds: expect.any(Number),
    });
    const digests = [];
    for (const spec of specs) digests.push((await testbed().readBack(spec)).settingsDigest);
    expect(digests[0]).not.toBe(digests[1]);

    for (const seed of ['first', 'second']) {
      const trials = await trialsOf(testbed(), specs, { seed, autoDuration: true });
      expect(trials.map(({ index }) => index).sort()).toEqual([0, 1, 2]);
      for (const { index, seconds, result } of trials) {
        expect(result).toMatchObject({
          problems: [],
          valid: true,
          method: { kind: 'turns' },
          settingsDigest: digests[index],
        });
        expect(Math.min(seconds, result.measurement.requests, result.cpuUsPerRequest.server)).toBeGreaterThan(
          0,
        );
      }
    }
  });

  test('whole trials come in the order given, and say why they are whole', async () => {
    const options = { wholeTrialsBecause: 'the test says so', autoDuration: true };
    expect(testbed().forecastRound([changed, base], options).method).toBe('whole');
    const method = { kind: 'whole', reason: 'the test says so' };
    expect(await trialsOf(testbed(), [changed, base], options)).toMatchObject([
      { index: 0, result: { valid: true, method } },
      { index: 1, result: { valid: true, method } },
    ]);
  });

  test('an unsupported tweak reads back as no change', async () => {
    const { tweaks, settingsDigest, problems } = await testbed().readBack(specOf(`stock,+${unsupported}`));
    expect(tweaks).toContainEqual(expect.objectContaining({ name: unsupported, state: 'unsupported' }));
    expect([settingsDigest, problems]).toEqual([(await testbed().readBack(base)).settingsDigest, []]);
  });

  test('a tweak that fails to apply loses its own arm and no other', async () => {
    const broken = specOf(`stock,+${failing}`);
    const problems = [{ check: 'tuning-failed', blame: 'arm', permanent: true }];
    expect(await testbed().readBack(broken)).toMatchObject({ problems });
    expect(await resultsOf(testbed(), [base, broken, changed])).toMatchObject([
      { valid: true },
      { valid: false, problems },
      { valid: true },
    ]);
  });

  test('the signal ends a round', async () => {
    await expect(trialsOf(testbed(), [base, changed], { signal: AbortSignal.abort() })).rejects.toThrow(
      /abort/,
    );
  });
}
