import * as fs from 'node:fs';
import { join } from 'node:path';
import { applyTuning, readStatus } from '../../lib/labs/engine';
import { scratchFolders } from '../rigs/command';
import { FakeHost } from '../rigs/fake-host';
import { AMAZON_LINUX_2, C5N_XLARGE, UBUNTU } from '../rigs/fake-host/machines';
import { describeWith } from '../rigs/needs';

const scratch = scratchFolders();
const launch = (machine = C5N_XLARGE) => FakeHost.launch(scratch(), machine);
const apply = async (host, tuning) => (await applyTuning(host.lab, tuning, { pollSeconds: 0 })).server;

describeWith(['namespaces'], 'faults on fake hosts', () => {
  test('a kernel argument that does not take fails after one reboot, and asks for no more', async () => {
    const host = await launch();
    host.ignoresArguments = true;
    for (let attempt = 0; attempt < 2; attempt++) {
      const status = await apply(host, 'stock,+no-pti');
      expect(status).toMatchObject({ state: 'failed', reason: expect.stringContaining('did not take') });
    }
    expect(host.boots).toBe(2);
    expect((await apply(host, 'stock')).state).toBe('converged');
  });

  test('a host that never converges stops rebooting', async () => {
    const host = await launch();
    host.ignoresArguments = true;
    await host.apply('stock,+no-pti');
    const results = [];
    for (let attempt = 0; attempt < 4; attempt++) results.push(await host.run(['tunelab-host', 'reboot']));
    expect(results.map((result) => result.exitCode)).toEqual([0, 0, 0, 1]);
    expect(results[3].stderr).toContain('rebooted 3 times');
  });

  test('a change of mind before the reboot needs none', async () => {
    const host = await launch();
    expect((await host.apply('4')).status.state).toBe('pending-reboot');
    expect((await host.apply('1')).status.state).toBe('converged');
    expect(host.read('boot/arguments')).toBe(host.read('proc/cmdline'));
  });

  test('the next apply finishes one that was killed', async () => {
    const host = await launch(UBUNTU);
    host.fault('update-grub', 'kill');
    await host.apply('9');
    host.fault();
    expect((await readStatus(host)).state).toBe('failed');
    expect((await apply(host, '9')).state).toBe('converged');
    expect(host.boots).toBe(2);
  });

  test('dhclient stays when the address cannot be made permanent', async () => {
    const host = await launch(AMAZON_LINUX_2);
    host.fault('ip address change', 2, 'RTNETLINK answers: Invalid argument');
    const { exitCode, stderr } = await host.apply('stock,+no-dhcp-tap');
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('dhclient was left running')]);
    expect(host.has('proc/900')).toBe(true);
  });

  test('a driver that refuses moderation is unsupported, and one that ignores it has failed', async () => {
    const host = await launch();
    host.fault('ethtool -C', 1, 'netlink error: Operation not supported');
    expect((await host.apply('stock,+static-coalescing')).tweak('static-coalescing').state).toBe(
      'unsupported',
    );
    expect((await readStatus(host)).state).toBe('converged');
    host.fault('ethtool -C', 0);
    expect((await host.apply('stock,+static-coalescing')).stderr).toContain('wanted "300", found "20"');
  });

  test('a qdisc that was set by hand is left alone', async () => {
    const host = await launch();
    host.write({ 'run/fake/ens5/qdisc': 'htb 1:' });
    expect((await host.apply('stock,+noqueue')).tweak('noqueue').state).toBe('unsupported');
    expect(host.read('run/fake/ens5/qdisc')).toBe('htb 1:');
  });

  test.each([
    ['iptables-save', '-A INPUT -p tcp -m tcp --dport 5432 -j DROP', C5N_XLARGE],
    ['ip6tables-save', ':INPUT DROP [0:0]', C5N_XLARGE],
    ['iptables-save', '-A DOCKER-USER -s 192.0.2.0/24 -j DROP', AMAZON_LINUX_2],
  ])('no-iptables refuses a host whose %s has "%s", and changes nothing', async (program, rule, machine) => {
    const host = await launch(machine);
    host.write({ [`run/fake/${program}`]: rule });
    const untouched = host.snapshot();
    const { exitCode, stderr } = await host.apply('9');
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`rules of its own, such as "${rule}"`)]);
    expect(host.snapshot()).toEqual(untouched);
  });

  test.each(['{}', '{ }', '{"debug":true}', '{\r\n  "log-opts": { "max-size": "1m" }\r\n}'])(
    "the host's own daemon.json %j keeps its options, and comes back as it was",
    async (own) => {
      const host = await launch();
      host.write({ 'etc/docker/daemon.json': own });
      const options = () => JSON.parse(host.read('etc/docker/daemon.json'));
      await host.apply('stock,+no-iptables,+quiet-services');
      expect(options()).toMatchObject({ ...JSON.parse(own), iptables: false, 'live-restore': true });
      await host.apply('stock,+quiet-services');
      expect(options()).toEqual({ ...JSON.parse(own), 'live-restore': true });
      await host.engine('revert');
      expect(host.read('etc/docker/daemon.json')).toBe(own);
    },
  );

  test.each([
    ['etc/docker/daemon.json', '{"debug":true}\n'],
    ['etc/docker/daemon.json', '{"debug":true}'],
    ['etc/docker/daemon.json', ''],
    ['etc/docker/daemon.json', null],
    ['etc/default/grub', 'GRUB_CMDLINE_LINUX_DEFAULT="quiet"\n'],
  ])('%s, a link to %j, is the same link to the same bytes after a revert', async (path, content) => {
    const host = await launch();
    const [link, target] = [path, 'etc/managed'].map((each) => join(host.root, each));
    const bytes = () => (fs.existsSync(target) ? fs.readFileSync(target, 'utf8') : null);
    host.write({ [path]: '' });
    fs.rmSync(link);
    fs.symlinkSync('../managed', link);
    if (content !== null) fs.writeFileSync(target, content);

    await host.apply('stock,+no-iptables,+no-pti');
    expect(bytes()).toMatch(/"iptables": false|pti/);
    await host.engine('revert');
    expect([fs.readlinkSync(link), bytes()]).toEqual(['../managed', content]);
  });

  test('a link to something that is not a plain file is refused', async () => {
    const host = await launch();
    host.write({ 'etc/managed/keep': '', 'etc/docker/keep': '' });
    fs.symlinkSync('../managed', join(host.root, 'etc/docker/daemon.json'));
    expect((await host.apply('stock,+no-iptables')).stderr).toContain(
      '/etc/managed, which is not a plain file',
    );
  });

  test('an option that daemon.json already sets is not overridden', async () => {
    const host = await launch();
    host.write({ 'etc/docker/daemon.json': '{"bridge": "br7"}' });
    expect((await host.apply('stock,+no-iptables')).stderr).toContain('sets "bridge" itself');
    expect(host.read('etc/docker/daemon.json')).toBe('{"bridge": "br7"}');
  });
});
