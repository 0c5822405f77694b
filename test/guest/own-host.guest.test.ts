import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { debianImage, startGuest } from '../../lib/labs/vm';
import { scratchFolders, tunelab } from '../rigs/command';
import { describeWith } from '../rigs/needs';
import { diagnosis } from './own-host/diagnose';
import { exportedTunings } from './own-host/exported';
import { sshLab } from './own-host/ssh-lab';

jest.setTimeout(60 * 60_000);
const scratch = scratchFolders();

async function exportTuning(tuning) {
  const out = scratch();
  expect(await tunelab(['export', tuning, '--allow-security-risks', '--out', out])).toMatchObject({
    status: 0,
  });
  return out;
}

describeWith(['namespaces', 'qemu-system-x86_64', 'mmdebstrap', 'busybox'], "a user's own host", () => {
  const rig = { scratch, exportTuning };
  beforeAll(async () => {
    const userData = readFileSync(
      join(await exportTuning('stock,+busy-poll,+no-gro'), 'user-data.sh'),
      'utf8',
    );
    rig.guest = await startGuest({ folder: scratch(), image: await debianImage(), userData, emulate: true });
    await rig.guest.waitForBoot();
  });
  afterAll(() => rig.guest?.stop());

  describe('an exported tuning', () => exportedTunings(rig));
  describe('diagnose', () => diagnosis(rig));
  describe('--lab ssh', () => sshLab(rig));
});
