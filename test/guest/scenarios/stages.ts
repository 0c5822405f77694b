import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeBundle, userData } from '../../../lib/labs/provision';
import { debianImage, SOURCE_URL, startGuest } from '../../../lib/labs/vm';
import { GuestSource } from '../../../lib/labs/vm/source';
import { bootCount, fetchFromGuest, readKernel } from '../../rigs/guest';
import { attempt, guest, HELLO, keptGuest, patiently, sh, succeed } from '../lab';

const MITIGATIONS_OFF = [
  'nospectre_v1',
  'nospectre_v2',
  'pti=off',
  'mds=off',
  'tsx_async_abort=off',
  'mitigations=off',
];
const LEASE_SECONDS = 30;

const STAGE_0 = {
  spectreV2: expect.stringMatching(/^Mitigation/),
  audit: 'No rules',
  seccomp: '2',
  inDocker: '1',
  natModules: expect.stringContaining('nf_nat'),
  irqbalance: 'active',
  xps: '0 0',
  taps: '1',
  lease: expect.stringMatching(/^\d+sec$/),
  qdiscs: expect.stringMatching(/fq_codel|pfifo_fast/),
  gro: 'on',
  'net.core.busy_poll': '0',
  'net.core.somaxconn': '4096',
  'net.ipv4.tcp_congestion_control': 'cubic',
};
const STAGE_4 = {
  ...STAGE_0,
  spectreV2: expect.stringMatching(/^Vulnerable/),
  audit: '-a never,task',
  seccomp: '0',
  natModules: '',
};
const STAGE_7 = {
  ...STAGE_4,
  irqbalance: 'inactive',
  irqCpus: '0 1',
  xps: '1 2',
  'net.core.busy_poll': '1',
  taps: '0',
  lease: 'forever',
};
const STAGE_9 = { ...STAGE_7, qdiscs: 'noqueue', gro: 'off', 'net.ipv4.tcp_congestion_control': 'reno' };

/** The files that the engine edits on its way up. */
const readFiles = () =>
  sh(
    'find /etc/default/grub* /etc/docker /etc/audit /etc/modprobe.d /etc/sysctl.d -type f | sort | xargs sha256sum',
  );

const UNTOUCHED = join(guest.folder, 'untouched.json');

async function expectStage(expected, flags) {
  const kernel = await readKernel(guest);
  expect(kernel).toMatchObject(expected);
  expect(MITIGATIONS_OFF.filter((flag) => kernel.cmdline.split(' ').includes(flag))).toEqual(flags);
  expect(await fetchFromGuest(guest)).toBe(HELLO);
  return kernel;
}

export function firstBoot() {
  test('user-data arms the guard, then waits for a desired state that comes late', async () => {
    const image = await debianImage();
    new GuestSource(guest.sourceFolder).expireIn(3600);
    writeFileSync(join(guest.sourceFolder, 'bundle.tar.gz'), makeBundle().content);
    const script = userData({ role: 'server', source: { url: SOURCE_URL } });
    await startGuest({
      folder: guest.folder,
      image,
      userData: script,
      emulate: true,
      outlive: Boolean(keptGuest),
    });
    await guest.waitForBoot();
    await patiently('a refused download', async () =>
      /404/.test(await sh('cat /var/lib/tunelab/provision/log; :')),
    );
    expect(await sh('systemctl is-active tunelab-guard.timer')).toBe('active');
    writeFileSync(UNTOUCHED, JSON.stringify({ kernel: await readKernel(guest), files: await readFiles() }));
  });

  test('deploy reaches stage 9 with exactly one reboot', async () => {
    expect(await succeed('deploy', '--emulate')).toMatchObject({
      tuning: '9',
      cpu: expect.stringMatching(/^emulated/),
    });
    await expectStage(STAGE_9, MITIGATIONS_OFF);
    expect(bootCount(guest)).toBe(2);
  });
}

export function stages() {
  test('status and logs tell the story', async () => {
    expect((await attempt('status')).stdout).toMatch(/static-coalescing.*unsupported/);
    expect((await attempt('logs')).stdout).toContain('9: converged');
  });

  test('stage 4 needs no reboot, and brings dhclient back on a short lease', async () => {
    const boots = bootCount(guest);
    await sh(`echo 'send dhcp-lease-time ${LEASE_SECONDS};' >>/etc/dhcp/dhclient.conf`);
    await succeed('apply', '4');
    await patiently('a lease', async () => /valid_lft \d/.test(await sh('ip -4 address show ens5')));
    const { lease } = await expectStage(STAGE_4, MITIGATIONS_OFF);
    expect(parseInt(lease)).toBeLessThanOrEqual(LEASE_SECONDS);
    expect(bootCount(guest)).toBe(boots);
  });

  test('stage 7 removes the tap, and the address outlives the lease', async () => {
    await succeed('apply', '7');
    await sh("sed -i '/^send dhcp-lease-time/d' /etc/dhcp/dhclient.conf");
    await sleep((LEASE_SECONDS + 3) * 1000);
    await expectStage(STAGE_7, MITIGATIONS_OFF);
  });
}

export function backToStock() {
  test('stage 0 has every overhead back', async () => {
    await succeed('apply', '0');
    await expectStage(STAGE_0, []);
  });

  test('revert leaves the host as it was before the first tuning', async () => {
    await succeed('revert');
    const untouched = JSON.parse(readFileSync(UNTOUCHED, 'utf8'));
    // irqbalance moves interrupts as it likes, a lease runs down, and update-grub spaces its words anew.
    const loose = { irqCpus: expect.anything(), lease: STAGE_0.lease, cmdline: expect.anything() };
    const found = await expectStage({ ...untouched.kernel, ...loose }, []);
    expect(found.cmdline.match(/\S+/g)).toEqual(untouched.kernel.cmdline.match(/\S+/g));
    expect(await readFiles()).toBe(untouched.files);
  });
}
