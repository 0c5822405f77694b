import { join } from 'node:path';
import { makeBundle, userData } from '../../lib/labs/provision';
import { debianImage, SOURCE_URL, startGuest } from '../../lib/labs/vm';
import { writeWhole } from '../../lib/labs/vm/files';
import { GuestSource } from '../../lib/labs/vm/source';
import { scratchFolders } from '../rigs/command';
import { bootCount, fetchFromGuest, readKernel } from '../rigs/guest';
import { describeWith } from '../rigs/needs';
import { exportedFormats } from './amazon-like/exports';
import { twoKernels } from './amazon-like/two-kernels';
import { guestLab, HELLO, keptGuest, patiently } from './lab';

jest.setTimeout(60 * 60_000);

const lab = { ...guestLab('amazon'), scratch: scratchFolders() };
const { guest, sh, succeed, attempt } = lab;

/** What each stage adds, as the kernel tells it. Stages 1 and 7 change only the server, and nothing here. */
const STAGES = {
  2: { spectreV2: expect.stringMatching(/^Vulnerable/) },
  3: { audit: '-a never,task', seccomp: '0' },
  4: { natModules: '' },
  5: { irqbalance: 'inactive' },
  6: { 'net.core.busy_poll': '1' },
  7: { taps: '0' },
  8: { qdiscs: 'noqueue' },
  9: { gro: 'off', 'net.ipv4.tcp_congestion_control': 'reno', coalescing: '300' },
};
const upTo = (stage) => Object.assign({}, ...Object.entries(STAGES).map(([n, adds]) => n <= stage && adds));

async function readHost() {
  const facts = `ethtool -c ens5 | awk '$1 == "rx-usecs:" { print $2 }'; getenforce
    networkctl status ens5 | grep -Po 'Network File: \\K.*'`;
  const [coalescing, selinux, network] = (await sh(facts)).split('\n');
  const { cmdline, lease, ...kernel } = await readKernel(guest);
  return {
    ...kernel,
    coalescing,
    selinux,
    network,
    cmdline: cmdline.match(/\S+/g),
    isLeased: lease !== 'forever',
  };
}

async function expectHost(expected) {
  const managed = { network: '/run/systemd/network/70-ens5.network', isLeased: true };
  expect(await readHost()).toMatchObject({ ...managed, ...expected });
  expect(await fetchFromGuest(guest)).toBe(HELLO);
}

describeWith(
  ['root', 'qemu-system-x86_64', 'mmdebstrap', 'busybox'],
  'a guest like Amazon Linux 2023',
  () => {
    let untouched;
    afterAll(() => keptGuest ?? attempt('destroy'));

    test('boots Linux 6.12 with SELinux and amazon-ec2-net-utils', async () => {
      const image = await debianImage({ variant: join(__dirname, 'amazon-like/image') });
      new GuestSource(guest.sourceFolder).expireIn(3600);
      writeWhole(join(guest.sourceFolder, 'bundle.tar.gz'), makeBundle().content);
      await startGuest({
        ...{ folder: guest.folder, image, emulate: true, nic: 'e1000e', outlive: Boolean(keptGuest) },
        userData: userData({ role: 'server', source: { url: SOURCE_URL } }),
      });
      await guest.waitForBoot();
      await patiently('policy routes', async () => (await readHost()).network.startsWith('/run/'));
      untouched = await readHost();
      expect(untouched).toMatchObject({ selinux: 'Permissive', taps: '0', coalescing: '3' });
      expect(await sh('uname -r')).toMatch(/^6\.12\./);
    });

    test('deploy reaches stage 9 with one reboot, and says what the host had already', async () => {
      await succeed('deploy', '--emulate');
      await expectHost({ ...upTo(9), selinux: 'Permissive' });
      expect(bootCount(guest)).toBe(2);
      const { tweaks } = (await succeed('status')).hosts.server;
      expect(tweaks.find(({ name }) => name === 'no-dhcp-tap').state).toBe('already');
      expect(await sh('systemctl is-active refresh-policy-routes@ens5.timer; :')).toBe('inactive');
    });

    test.each([8, 7, 6, 5, 4])(
      'stage %i takes back what the next one added, with no reboot',
      async (stage) => {
        await succeed('apply', String(stage));
        await expectHost(upTo(stage));
        if (stage !== 6) expect(await readHost()).not.toMatchObject(STAGES[stage + 1]);
        expect(bootCount(guest)).toBe(2);
      },
    );

    // Unlike Amazon's kernel, Debian's ignores selinux=0.
    test('stage 3 has NAT back, and no-selinux says that this kernel cannot', async () => {
      const { tweaks } = (await succeed('apply', '3,+no-selinux')).hosts.server;
      expect(tweaks.find(({ name }) => name === 'no-selinux')).toMatchObject({
        state: 'unsupported',
        reason: expect.stringContaining('ignores selinux=0'),
      });
      await expectHost({ ...upTo(3), natModules: expect.stringContaining('nf_nat'), selinux: 'Permissive' });
    });

    test.each([
      [2, { ...upTo(2), audit: 'No rules', seccomp: '2', selinux: 'Permissive' }],
      [1, { spectreV2: expect.stringMatching(/^Mitigation/) }],
      [0, { spectreV2: expect.stringMatching(/^Mitigation/), inDocker: '1' }],
    ])('stage %i serves', async (stage, expected) => {
      await succeed('apply', String(stage));
      await expectHost(expected);
    });

    test('revert leaves the host as it booted', async () => {
      await succeed('revert');
      await expectHost({ ...untouched, irqCpus: expect.anything() });
    });

    describe('two kernels', () => twoKernels(lab));
    describe('exports', () => exportedFormats(lab));
  },
);
