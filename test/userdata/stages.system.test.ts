import { applyTuning, readFacts, readStatus, revertLab } from '../../lib/labs/engine';
import { scratchFolders } from '../rigs/command';
import { FakeHost } from '../rigs/fake-host';
import * as machines from '../rigs/fake-host/machines';
import { describeWith } from '../rigs/needs';
import tunedDisk from './fixtures/state-format-1.json';
import tunedHosts from './fixtures/state-format-1-hosts.json';

const { AMAZON_LINUX_2, BOOT_ARGUMENTS, C5N_18XLARGE, C5N_XLARGE, GRAVITON, UBUNTU, irqOf } = machines;
const ARTICLES_FLAGS = 'nospectre_v1 nospectre_v2 pti=off mds=off tsx_async_abort=off mitigations=off';
const scratch = scratchFolders();
const launch = (machine) => FakeHost.launch(scratch(), machine);
const quickly = { pollSeconds: 0 };
const apply = async (host, tuning) => (await applyTuning(host.lab, tuning, quickly)).server;
const stateOf = (status, name) => status.tweaks.find((tweak) => tweak.name === name).state;
const coalescing = (host) =>
  ['adaptive-rx', 'rx-usecs', 'tx-usecs'].map((key) =>
    host.read(`run/fake/${host.machine.interfaces[0]}/${key}`),
  );

describeWith(['namespaces'], 'the nine stages on fake hosts', () => {
  test.each([
    ['Amazon Linux 2023', C5N_XLARGE],
    ['Amazon Linux 2', AMAZON_LINUX_2],
    ['Ubuntu', UBUNTU],
  ])('%s reaches stage 9 with one reboot, and reverts to the untouched host', async (_, machine) => {
    const host = await launch(machine);
    const [card] = machine.interfaces;
    const untouched = host.snapshot();

    expect(await apply(host, '9')).toMatchObject({ state: 'converged', tuning: '9' });
    expect(host.boots).toBe(2);
    expect(host.read('proc/cmdline').split(' ').sort()).toEqual(
      `${BOOT_ARGUMENTS} ${ARTICLES_FLAGS}`.split(' ').sort(),
    );
    expect(host.read('proc/modules')).not.toMatch(/nat|br_netfilter/);
    expect(host.read('proc/net/packet')).not.toContain(' 0003 ');
    expect(coalescing(host)).toEqual(['off', '300', '300']);
    expect(host.snapshot()).toMatchObject({
      'run/fake/never-task': '',
      'run/fake/units/irqbalance': 'inactive',
      [`proc/irq/${irqOf(0, -1)}/smp_affinity_list`]: '0-3',
      [`proc/irq/${irqOf(0, 3)}/smp_affinity_list`]: '3',
      [`sys/class/net/${card}/queues/tx-3/xps_cpus`]: '8',
      [`run/fake/${card}/qdisc`]: 'noqueue 7e1a:',
      [`run/fake/${card}/gro`]: 'off',
      'proc/sys/net/core/busy_poll': '1',
      'proc/sys/net/ipv4/tcp_congestion_control': 'reno',
    });

    expect((await revertLab(host.lab, quickly)).server).toMatchObject({ state: 'converged', tweaks: [] });
    expect(host.boots).toBe(3);
    expect(host.snapshot()).toEqual(untouched);
  });

  test("stage 0 forces the article's starting point on an OS that ships some tweaks", async () => {
    const host = await launch(C5N_XLARGE);
    await apply(host, '0');
    expect(coalescing(host)).toEqual(['off', '0', '64']);
    expect(host.has('run/fake/never-task')).toBe(false);
    expect(host.boots).toBe(1);
    expect((await readStatus(host)).state).toBe('converged');
  });

  test('stages that share their boot-time settings share a boot, and a second apply writes nothing', async () => {
    const host = await launch(C5N_XLARGE);
    await apply(host, '9');
    await apply(host, '6');
    expect(coalescing(host)).toEqual(['on', '0', '256']);
    expect(host.boots).toBe(2);

    const writes = () => host.read('var/lib/tunelab/engine.log').match(/" to "/g).length;
    const before = writes();
    expect((await apply(host, '6')).state).toBe('converged');
    expect(writes()).toBe(before);
  });

  test("going back to stage 3 restores Docker's rules without a reboot", async () => {
    const host = await launch(C5N_XLARGE);
    await apply(host, '4');
    expect((await apply(host, '3')).state).toBe('converged');
    expect(host.read('proc/modules')).toContain('nft_chain_nat');
    expect(host.boots).toBe(2);
  });

  test('kernel arguments also go where a kernel update will find them', async () => {
    const host = await launch(C5N_XLARGE);
    await host.apply('2');
    expect(host.read('etc/default/grub')).toContain(`DEFAULT="${BOOT_ARGUMENTS} ${ARTICLES_FLAGS}"`);
    expect(host.calls(/^grubby --update-kernel=ALL/)).toHaveLength(1);
  });

  test('networkd has no tap, and is neither stopped nor reloaded', async () => {
    const host = await launch(C5N_XLARGE);
    expect((await host.apply('stock,+dhcp')).tweak('no-dhcp-tap').state).toBe('already');
    expect(host.calls(/network|^ip |^kill/)).toEqual([]);
  });

  test('dhclient stops only once its address is permanent, and comes back as it was started', async () => {
    const host = await launch(AMAZON_LINUX_2);
    await host.apply('stock,+dhcp');
    expect(host.calls(/^ip address change|^kill/)).toEqual([
      expect.stringContaining('forever'),
      'kill -s TERM -- 900',
    ]);
    expect((await host.apply('stock')).status.state).toBe('converged');
    expect(host.calls(/^dhclient/)).toEqual(['dhclient -q eth0', 'dhclient -q eth0']);
  });

  test('72 vCPUs share 32 queues, in masks of 32-bit words', async () => {
    const host = await launch(C5N_18XLARGE);
    expect((await host.apply('stock,+locality')).status.state).toBe('converged');
    expect(host.read('sys/class/net/ens5/queues/tx-7/xps_cpus')).toBe('80,00000080,00000080');
    expect(host.read('sys/class/net/ens5/queues/tx-31/xps_cpus')).toBe('80000000,80000000');
    const queues = [0, 2, 10, 31];
    expect(queues.map((queue) => Number(host.read(`proc/irq/${irqOf(0, queue)}/smp_affinity_list`)))).toEqual(
      queues,
    );
  });

  test("Graviton is not given x86's arguments", async () => {
    const host = await launch(GRAVITON);
    const status = await apply(host, '5');
    expect(host.read('proc/cmdline')).toBe(`${BOOT_ARGUMENTS} nospectre_v2 mitigations=off`);
    expect(['no-pti', 'irq-affinity'].map((name) => stateOf(status, name))).toEqual([
      'unsupported',
      'changed',
    ]);
  });

  test('what kernel 4.14 lacks is unsupported', async () => {
    const { tweak, exitCode } = await (await launch(AMAZON_LINUX_2)).apply('stock,+defer-irqs');
    expect(tweak('defer-irqs')).toMatchObject({
      state: 'unsupported',
      reason: 'This kernel has no napi_defer_hard_irqs.',
    });
    expect(exitCode).toBe(0);
  });

  test('quiet-services stops Docker last, under live-restore, and spares the ways in', async () => {
    const host = await launch(C5N_XLARGE);
    const untouched = host.snapshot();
    await host.apply('stock,+quiet-services,+tsc-clock');
    expect(host.calls(/^systemctl (stop|reload)/)).toEqual([
      'systemctl stop chronyd',
      'systemctl reload docker',
      'systemctl stop docker.socket docker containerd',
    ]);
    expect(JSON.parse(host.read('etc/docker/daemon.json'))).toEqual({ 'live-restore': true });
    expect(host.read('sys/devices/system/clocksource/clocksource0/current_clocksource')).toBe('tsc');

    await host.engine('revert');
    expect(host.snapshot()).toEqual(untouched);
  });

  test('an interrupt that moves afterwards shows in the status', async () => {
    const host = await launch(C5N_XLARGE);
    await host.apply('stock,+irq-affinity');
    host.write({ [`proc/irq/${irqOf(0, 2)}/smp_affinity_list`]: '0' });
    expect(await readStatus(host)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('wanted "0 1 2 3", found "0 1 0 3"'),
    });
  });

  // The fixture stands for hosts that a released version has tuned, so it is never made again.
  test('a host that was tuned in state format 1 still boots, reads back and reverts', async () => {
    const host = await launch(C5N_XLARGE);
    const untouched = host.snapshot();
    host.write(tunedDisk);
    await host.boot();
    await host.engine('boot');
    expect(await readStatus(host)).toMatchObject({ tuning: '9', state: 'converged' });
    await revertLab(host.lab, quickly);
    expect(host.snapshot()).toEqual(untouched);
  });

  test.each(tunedHosts)('$machine at $tuning in state format 1 reverts', async ({ machine, files }) => {
    const host = await launch(machines[machine]);
    const untouched = host.snapshot();
    for (const [path, content] of Object.entries(files)) {
      if (content === null) host.remove(path);
      else host.write({ [path]: content });
    }
    expect((await revertLab(host.lab, quickly)).server.state).toBe('converged');
    expect(host.snapshot()).toEqual(untouched);
  });

  test('the facts name the instance and its driver', async () => {
    expect(await readFacts(await launch(C5N_18XLARGE))).toMatchObject({
      instanceId: 'i-0123456789abcdef0',
      cpus: '0-71',
      nodes: '2',
      queues: '32',
      driver: 'ena',
      driverVersion: '2.16.1g',
    });
  });
});
