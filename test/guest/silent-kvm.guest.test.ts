import { join } from 'node:path';
import { readSettings } from '../../lib/labs/vm/settings';
import { start, TUNELAB, tunelab } from '../rigs/command';
import { describeWith } from '../rigs/needs';
import { guestLab, patiently } from './lab';

jest.setTimeout(60 * 60_000);

describeWith(
  ['namespaces', 'qemu-system-x86_64', 'mmdebstrap', 'busybox'],
  'a KVM that runs no guest',
  () => {
    const { guest, name } = guestLab('silent');
    const lab = ['--lab', 'vm', '--name', name, '--yes'];
    afterAll(() => tunelab(['destroy', '--force', ...lab]));

    test('is noticed by deploy, which says so and boots the guest emulated', async () => {
      const PATH = `${join(__dirname, 'silent-kvm')}:${process.env.PATH}`;
      const { child, output, done } = start([...TUNELAB, 'deploy', ...lab], { env: { PATH } });
      await patiently('the console', () => guest.consoleBytes > 0 || child.exitCode !== null);
      child.kill();
      await done;
      expect(output.stderr).toMatch(/printed nothing in 40 s under KVM.*Starting the guest under emulation/s);
      expect(readSettings(guest.folder).emulate).toBe(true);
      expect(guest.isRunning()).toBe(true);
    });
  },
);
