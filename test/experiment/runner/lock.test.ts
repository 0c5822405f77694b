import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { refuseBusyLab } from '../../../lib/cli/idle-lab';
import { acquireLock } from '../../../lib/experiment/runner/lock';
import { runProcess } from '../../../lib/labs/run-process';
import { scratchFolders } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';

const scratch = scratchFolders();
const HOUR = 3_600_000;
const freshPlace = () => ({ path: join(scratch(), 'the lock'), run: jest.fn(runProcess), put: writeFile });
const holderAt = ({ path }) => JSON.parse(readFileSync(path, 'utf8'));

async function heldBy(changes) {
  const place = freshPlace();
  await acquireLock(place, 'the first');
  writeFileSync(place.path, JSON.stringify({ ...holderAt(place), ...changes }));
  return place;
}

afterEach(() => jest.restoreAllMocks());

describeWith(['flock'], "a lab's lock", () => {
  test('keeps a deploy or a destroy away, unless the lab is idle, absent or silent', async () => {
    const place = await heldBy({});
    const check = (open) =>
      refuseBusyLab({ open }, { flags: { context: ['serverType=c8g.xlarge'] }, onProgress() {} });
    const answering =
      (run) =>
      async ({ flags }) => {
        if (flags.context) throw new Error('-c shapes a lab');
        return {
          identity: { kind: 'aws', rebootSeconds: 0.2 },
          server: { run, put() {} },
          close: async () => {},
        };
      };
    const read = (command) => runProcess(command.with(-1, place.path));
    await expect(check(answering(read))).rejects.toThrow(/in use by the first.*--force/);
    const fail = () => Promise.reject(new Error('gone'));
    const rebooting = jest.fn(read).mockImplementationOnce(fail);
    await expect(check(answering(rebooting))).rejects.toThrow(/in use by the first/);
    writeFileSync(place.path, '');
    for (const open of [answering(read), answering(fail), fail])
      await expect(check(open)).resolves.toBeUndefined();
  });

  test('refuses a second experiment, naming the first, until it is released', async () => {
    const place = freshPlace();
    const first = await acquireLock(place, `the ladder in "$(x)" 'é'`);
    await expect(acquireLock(place, 'second')).rejects.toThrow(
      `in use by the ladder in "$(x)" 'é' (process ${process.pid}`,
    );
    await first.release();
    await acquireLock(place, 'second');
    expect(holderAt(place).description).toBe('second');
  });

  test("goes to exactly one of several that race for a dead one's lock", async () => {
    const place = await heldBy({ pid: spawnSync('true').pid });
    const outcomes = await Promise.allSettled(
      [1, 2, 3, 4].map((name) => acquireLock(place, `racer ${name}`)),
    );
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test("another machine's holds until it lapses", async () => {
    const elsewhere = { machine: 'elsewhere', pid: spawnSync('true').pid };
    await expect(acquireLock(await heldBy(elsewhere), 'second')).rejects.toThrow(
      /on elsewhere.*lapses at 20/,
    );
    await expect(acquireLock(await heldBy({ ...elsewhere, expiresAt: 1 }), 'second')).resolves.toBeDefined();
  });

  test('a half-written one does not block', async () => {
    const place = freshPlace();
    writeFileSync(place.path, '{"id":"a\n');
    await acquireLock(place, 'second');
    expect(holderAt(place).description).toBe('second');
  });

  test('is renewed without a command on the host', async () => {
    const place = freshPlace();
    await (await acquireLock(place, 'first')).hold(7200);
    expect(holderAt(place).expiresAt).toBeGreaterThan(Date.now() + 2 * HOUR);
    expect(place.run).toHaveBeenCalledTimes(1);
  });

  test('one that slept past its lock neither goes on nor frees the next holder', async () => {
    const place = freshPlace();
    const sleeper = await acquireLock(place, 'the sleeper');
    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + HOUR);
    await acquireLock(place, 'the next');
    await expect(sleeper.hold(10)).rejects.toThrow('in use by the next');
    await expect(sleeper.hold(10)).rejects.toThrow('in use by the next');
    await sleeper.release();
    expect(holderAt(place).description).toBe('the next');
  });
});
