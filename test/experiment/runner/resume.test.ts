import { cpSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { analyse, JOURNAL_FILE, openResults } from '../../../lib/experiment';
import { armsOf } from '../../../lib/experiment/arms';
import { ladderDesign } from '../../../lib/experiment/types/ladder/design';
import { runDesign } from '../../../lib/experiment/types/run/design';
import { checkSameWorkloads, fingerprintsOf } from '../../../lib/experiment/runner/builds';
import { resumeExperiment, runExperiment } from '../../../lib/experiment/runner/experiment';
import { EXTREME } from '../../../lib/tuning';
import { scratchFolders } from '../../rigs/command';
import { CONDITIONS, methodWith, simulatedLab, untilDecided } from '../../rigs/simulated-lab';
import { designFor } from '../tune/searching';

const scratch = scratchFolders();
const LAB = { noise: 0, reboots: true, gains: { xps: 1.2, 'no-pti': 1.1 } };
const DESIGNS = {
  ladder: ladderDesign(EXTREME, CONDITIONS, methodWith({ rounds: 2 }), { stages: [1, 2, 5] }),
  sweep: {
    ...methodWith({ rounds: 1 }),
    kind: 'sweep',
    title: 'A sweep',
    curves: armsOf([{ ...CONDITIONS, tuning: '0' }]),
    slo: { percentile: 'p99', limitUs: 1000 },
  },
  tune: designFor(simulatedLab(LAB), { tweaks: ['xps', 'reno'] }, { rounds: 2 }),
};
const slotsOf = ({ trials }) => trials.map(({ number, arm, round }) => `${number} ${arm} ${round}`);

async function lostAtThirdTrial(lab = {}) {
  const dir = scratch();
  const onTrial = (_, number) => {
    if (number === 3) throw new Error('Connection lost.');
  };
  const testbed = simulatedLab({ ...LAB, ...lab, onTrial });
  await expect(runExperiment({ design: DESIGNS.ladder, dir, testbed })).rejects.toThrow('Connection lost.');
  return dir;
}

test('trials of an image are not mixed with those from after its tag moved', async () => {
  const dir = scratch();
  const labWith = (image, lostAt?) =>
    simulatedLab({
      ...LAB,
      onTrial(_, number) {
        if (number === lostAt) throw new Error('Connection lost.');
        return { image };
      },
    });
  const design = runDesign('0', CONDITIONS, methodWith({ rounds: 4 }));
  await expect(runExperiment({ design, dir, testbed: labWith('sha256:a', 3) })).rejects.toThrow('lost');
  await expect(resumeExperiment(dir, { testbed: labWith('sha256:b') })).rejects.toThrow(
    /was sha256:a .* is now sha256:b/,
  );
  const { trials } = await resumeExperiment(dir, { testbed: labWith('sha256:a') });
  expect(trials.map(({ result }) => result.image)).toEqual(Array(4).fill('sha256:a'));
});

test.each(Object.keys(DESIGNS))(
  'a %s cut anywhere resumes to the same answer, and repeats no trial',
  async (kind) => {
    const whole = await runExperiment({ design: DESIGNS[kind], dir: scratch(), testbed: simulatedLab(LAB) });
    const journal = readFileSync(join(whole.dir, JOURNAL_FILE));
    const [firstEnd, middle] = [journal.indexOf('\n') + 1, journal.indexOf('\n', journal.length * 0.6)];
    for (const size of [firstEnd, middle, middle + 1, middle + 40, journal.length - 5]) {
      const [dir, testbed] = [scratch(), simulatedLab(LAB)];
      cpSync(whole.dir, dir, { recursive: true });
      truncateSync(join(dir, JOURNAL_FILE), size);
      const cut = openResults(dir);
      expect(analyse(cut).answer).toContain('unfinished');

      const resumed = await resumeExperiment(dir, { testbed });
      expect(testbed.state.trials).toBe(whole.trials.length - cut.trials.length);
      expect(slotsOf(resumed)).toEqual(slotsOf(whole));
      expect(analyse(resumed).answer).toBe(analyse(whole).answer);
    }
  },
);

test('restores the tuning that the experiment first found, not the one that it died in', async () => {
  const testbed = simulatedLab({ ...LAB, tuning: '5' });
  const { finished } = await resumeExperiment(await lostAtThirdTrial({ tuning: '8' }), { testbed });
  expect([finished, testbed.state.tuning]).toEqual([true, '8']);
});

test.each([
  [{ facts: { machineId: 'other' } }, "the server's machineId was simulated-server and is other"],
  [{ facts: { kernel: '6.2.0' } }, 'kernel was 6.1.0 and is 6.2.0'],
  [{ identity: { kind: 'aws' } }, 'the lab was ssh with client, server and is aws'],
])('refuses the hosts %j, and leaves the journal alone', async (lab, message) => {
  const dir = await lostAtThirdTrial();
  const before = readFileSync(join(dir, JOURNAL_FILE));
  await expect(resumeExperiment(dir, { testbed: simulatedLab(lab) })).rejects.toThrow(message);
  expect(readFileSync(join(dir, JOURNAL_FILE))).toEqual(before);
});

test.each([
  ['source', 'app/app.sh', 'second'],
  [
    'list of requests',
    'tunelab.yaml',
    'server: { folder: app, start: sh app.sh }\nrequests: [{ path: /slow }]\n',
  ],
])('refuses a workload whose %s has changed', async (what, file, edited) => {
  const server = scratch();
  mkdirSync(join(server, 'app'));
  writeFileSync(
    join(server, 'tunelab.yaml'),
    'server: { folder: app, start: sh app.sh }\nrequests: [{ path: / }]\n',
  );
  writeFileSync(join(server, 'app/app.sh'), 'first');
  const design = runDesign('9', { ...CONDITIONS, server }, methodWith());
  const record = { design, ...(await fingerprintsOf(design)) };
  await expect(checkSameWorkloads(record)).resolves.toBeUndefined();
  writeFileSync(join(server, file), edited);
  await expect(checkSameWorkloads(record)).rejects.toThrow(`The ${what} of ${server} has changed`);
});

test('a results folder has one writer at a time', async () => {
  const dir = await lostAtThirdTrial();
  const [first, second] = await Promise.allSettled(
    [1, 2].map(() => resumeExperiment(dir, { testbed: simulatedLab(LAB) })),
  );
  expect(first).toMatchObject({ value: { finished: true, resumptions: 1 } });
  expect(second).toMatchObject({
    reason: { message: expect.stringContaining(`is being written by process ${process.pid}`) },
  });
});

test('a folder that cannot be made is refused', async () => {
  const run = runExperiment({ design: DESIGNS.ladder, dir: '/proc/x/y', testbed: simulatedLab() });
  await expect(run).rejects.toThrow('Cannot make the folder /proc/x/y');
});

describe('more time', () => {
  const comparing = (method) => ladderDesign(EXTREME, CONDITIONS, method, { stages: [7, 8] });
  const within = (testbed, ceilingSeconds) => ({
    testbed,
    ceilingSeconds,
    clock: () => testbed.state.seconds,
  });

  test('a run that meets its ceiling answers with what it has, and a resume makes the rest', async () => {
    const [dir, testbed] = [scratch(), simulatedLab()];
    const cut = await runExperiment({ design: comparing(methodWith()), dir, ...within(testbed, 130) });
    expect(testbed.state.seconds).toBeLessThanOrEqual(130);
    expect(analyse(cut)).toMatchObject({
      comparisons: [{ pairs: 3 }],
      cautions: [expect.stringContaining('time limit')],
    });
    const whole = await resumeExperiment(dir, within(simulatedLab(), 130));
    expect(analyse(whole)).toMatchObject({ finished: true, comparisons: [{ pairs: 6 }], cautions: [] });
  });

  test('a round that hangs is given up at the ceiling, and the host is restored', async () => {
    const lab = simulatedLab();
    const restore = jest.fn();
    let now = 0;
    async function* runRound(specs, options) {
      if (lab.state.trials > 0) await sleep(1e6, null, options);
      yield* lab.runRound(specs, options);
    }
    // The second round is planned with time to spare, which is gone by the time that it starts.
    const onActivity = ({ type, round }) => type === 'measuring' && round === 2 && (now = 1000);
    const controls = {
      testbed: { ...lab, runRound, restore },
      ceilingSeconds: 1000,
      clock: () => now,
      onActivity,
    };
    const results = await runExperiment({ design: comparing(methodWith()), dir: scratch(), ...controls });
    expect([results.atCeiling, results.trials.length, restore.mock.calls.length]).toEqual([true, 2, 1]);
  });

  test('can be bought after the budget has ended, but not after a verdict', async () => {
    const run = (lab) =>
      runExperiment({ design: comparing(untilDecided(300)), dir: scratch(), ...within(simulatedLab(lab)) });
    const first = await run({ noise: 0.1 });
    const more = await resumeExperiment(first.dir, within(simulatedLab({ noise: 0.1, seed: 2 })), 600);
    expect([first, more].map(analyse)).toMatchObject(
      [10, 30].map((pairs) => ({ finished: true, comparisons: [{ pairs }] })),
    );
    expect(analyse(more).notes).toContainEqual(expect.stringContaining('Time was added'));

    const decided = await run({ noise: 0.001, gains: { noqueue: 1.5 } });
    await expect(resumeExperiment(decided.dir, within(simulatedLab()), 600)).rejects.toThrow(
      'would add nothing',
    );
  });
});
