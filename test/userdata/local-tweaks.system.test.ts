import { readFileSync } from 'node:fs';
import { usableCores } from '../../lib/labs/local/machine';
import { describeWith } from '../rigs/needs';
import { sharedLocalServer } from './local-server';

// Each check asks the kernel, in the server's namespaces, and none goes through the engine.
const WORKER = 'pid=$(ss -Htlnp "sport = 8080" | grep -o "pid=[0-9]*" | cut -d = -f 2 | sort -n | tail -n 1)';
const sysctl = (path) => `cat /proc/sys/net/${path}`;
const onEach = (command) => `for card in lab0 lab1; do ${command}; done`;

const TWEAKS = [
  ['no-iptables', 'nft list ruleset | grep -c masquerade', '0', '1'],
  ['no-dhcp-tap', 'grep -c " 0003 " /proc/net/packet', '0', '2'],
  ['noqueue', onEach('tc qdisc show dev $card root | cut -d " " -f 2'), 'noqueue noqueue', 'mq mq'],
  ['no-gro', onEach('ethtool -k $card | sed -n "s/^generic-receive-offload: //p"'), 'off off', 'on on'],
  ['no-pthread', `${WORKER}; ls /proc/$pid/task | wc -l`, '1', '2'],
  ['send-recv', `${WORKER}; ${readsDuringRequest()}`, '0', '1'],
];

function readsDuringRequest() {
  const reads = '$(sed -n "s/^rchar: //p" /proc/$pid/io)';
  return `before=${reads}; curl -so /dev/null --noproxy "*" 127.0.0.1:8080/json; echo $((${reads} > before))`;
}

const isFiltered = /^Seccomp:\s+2/m.test(
  process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '',
);
const LAB = ['namespaces', 'nft', 'tc', 'ss', 'ethtool', 'cc'];

describeWith(LAB, "each local tweak, from the kernel's side", () => {
  const server = sharedLocalServer({ clients: '2', interfaces: '2' });

  test.each(TWEAKS)('%s goes on and off', async (tweak, check, on, off) => {
    expect((await server.apply(`0,+${tweak}`)).stateOf(tweak)).toBe('changed');
    expect(await server.ask(check)).toBe(on);
    await server.apply('0');
    expect(await server.ask(check)).toBe(off);
  });

  test('no-seccomp goes on and off, unless the lab itself is filtered', async () => {
    const check = `${WORKER}; sed -n "s/^Seccomp:.//p" /proc/$pid/status`;
    expect((await server.apply('0,+no-seccomp')).stateOf('no-seccomp')).toBe(
      isFiltered ? 'unsupported' : 'changed',
    );
    expect(await server.ask(check)).toBe(isFiltered ? '2' : '0');
    await server.apply('0');
    expect(await server.ask(check)).toBe('2');
  });

  test('optimize and march-native change the program that runs', async () => {
    const check = `${WORKER}; /proc/$pid/exe --version`;
    await server.apply('1');
    expect(await server.ask(check)).toContain('optimize=on march-native=on');
    await server.apply('0');
    expect(await server.ask(check)).toContain('optimize=off march-native=off');
  });

  test('unres_qlen_bytes comes back after unres_qlen has rounded it', async () => {
    const check = sysctl('ipv4/neigh/lab0/unres_qlen_bytes');
    await server.apply('stock');
    const untouched = await server.ask(check);
    await server.apply('stock,+net.ipv4.neigh.lab0.unres_qlen=6');
    expect(await server.ask(check)).not.toBe(untouched);
    await server.engine('revert');
    expect(await server.ask(check)).toBe(untouched);
  });

  test('reno reaches the listener, and every sysctl comes back', async () => {
    const check = [
      'core/somaxconn',
      'ipv4/tcp_max_syn_backlog',
      'ipv4/tcp_sack',
      'ipv4/tcp_congestion_control',
    ]
      .map(sysctl)
      .join(';');
    await server.apply('stock');
    const untouched = await server.ask(check);
    await server.apply('0,+reno,+no-sack');
    expect(await server.ask(check)).toBe(`${untouched.split(' ')[0]} 10000 0 reno`);
    expect(await server.ask('ss -Htlni "sport = 8080"')).toContain('reno');
    await server.engine('revert');
    expect(await server.ask(check)).toBe(untouched);
  });

  test("stage 0 tracks the clients' connections", async () => {
    await server.apply('0');
    const tracked = async () => Number(await server.ask(sysctl('netfilter/nf_conntrack_count')));
    const before = await tracked();
    for (const [index, client] of server.lab.clients.entries()) {
      const { stdout } = await client.run([
        'curl',
        '-s',
        '--noproxy',
        '*',
        `${server.lab.serverAddresses[index]}:8080/json`,
      ]);
      expect(stdout).toBe('{"message":"Hello, World!"}');
    }
    expect(await tracked()).toBeGreaterThanOrEqual(before + 2);
  });

  test('what belongs to the whole machine is unsupported, and names a lab that can', async () => {
    const { tweaks } = await server.apply('9,+quiet-services,+tsc-clock');
    const hostWide = [
      'no-pti',
      'no-audit',
      'irq-affinity',
      'busy-poll',
      'static-coalescing',
      'quiet-services',
      'tsc-clock',
    ];
    for (const name of hostWide) {
      expect(tweaks.find((tweak) => tweak.name === name)).toMatchObject({
        state: 'unsupported',
        reason: expect.stringContaining('--lab aws'),
      });
    }
  });
});

describeWith([...LAB, 'root', 'nginx'], 'the tweaks that need two CPUs or real root', () => {
  const cpus = process.platform === 'linux' ? usableCores().flat().slice(0, 2) : [];
  const server = sharedLocalServer({}, cpus);
  const mask = (...members) => members.reduce((sum, cpu) => sum + 2n ** BigInt(cpu), 0n);
  const masks = async (files) =>
    (await server.ask(`cat /sys/class/net/lab0/queues/${files}`))
      .split(' ')
      .map((text) => BigInt(`0x${text.replaceAll(',', '')}`));

  test('xps, rps and queues go on and off', async () => {
    const queues = await server.ask('ls /sys/class/net/lab0/queues');
    await server.apply('0,+xps,+queues=2,+rps=all');
    expect(await masks('tx-*/xps_cpus')).toEqual(cpus.map((cpu) => mask(cpu)));
    expect(await masks('rx-*/rps_cpus')).toEqual([mask(...cpus), mask(...cpus)]);
    await server.apply('0,+queues=1');
    expect(await server.ask('ls /sys/class/net/lab0/queues')).toBe('rx-0 tx-0');
    await server.apply('0');
    expect(await server.ask('ls /sys/class/net/lab0/queues')).toBe(queues);
    expect(new Set(await masks('?x-*/?ps_cpus'))).toEqual(new Set([0n]));
  });

  test('defer-irqs goes on and off', async () => {
    const check = 'cat /sys/class/net/lab0/{napi_defer_hard_irqs,gro_flush_timeout}';
    await server.apply('0,+defer-irqs');
    expect(await server.ask(check)).toBe('2 200000');
    await server.apply('0');
    expect(await server.ask(check)).toBe('0 0');
  });

  test.each([
    ['io-uring', `${WORKER}; ls -l /proc/$pid/fd | grep -c io_uring`],
    ['irq-suspend', '$(tunelab-host tool tunelab-napi) lab0 | sort -u | grep -c 20000000'],
  ])('%s goes on and off, or says what this kernel lacks', async (tweak, check) => {
    const { reason } = (await server.apply(`0,+no-seccomp,+${tweak}`)).tweaks.find(
      ({ name }) => name === tweak,
    );
    expect(await server.ask(check)).toBe(reason ? '0' : '1');
    expect(reason ?? 'Linux has it').toMatch(/Linux|io_uring/);
    await server.apply('0');
    expect(await server.ask(check)).toBe('0');
  });

  test('pin-workers goes on and off', async () => {
    const check = `${WORKER}; sed -n "s/^Cpus_allowed_list:.//p" /proc/$pid/status`;
    await server.apply('0,+all-cpus');
    expect(await server.ask(check)).toBe(String(cpus[1]));
    await server.apply('0,+all-cpus,-pin-workers');
    expect(await server.ask(check)).toMatch(new RegExp(`^${cpus[0]}[-,]${cpus[1]}$`));
  });

  // Over loopback a connection arrives on its sender's CPU, so steering gives them all to one worker.
  test.each(['tunelab-server', 'nginx-reuseport'])('reuseport-cbpf goes on and off for %s', async (name) => {
    const connect = 'for _ in {1..40}; do exec {fd}<>/dev/tcp/127.0.0.1/8080; done';
    const accepted = 'ss -Htnp state established "sport = 8080" | grep -o "pid=[0-9]*"';
    const settle = `until (($(${accepted} | wc -l) == 40)); do sleep 0.05; done`;
    const workersUsed = `taskset -pc ${cpus[1]} $$ >/dev/null; ${connect}; ${settle}; ${accepted} | sort -u | wc -l`;

    const status = await server.apply('0,+all-cpus,+reuseport-cbpf', '--server', name);
    expect(status.stateOf('reuseport-cbpf')).toBe('changed');
    expect(await server.ask(workersUsed)).toBe('1');
    await server.apply('0,+all-cpus');
    expect(await server.ask(workersUsed)).toBe('2');
  });

  test('nginx with one listener cannot be steered, and says which can', async () => {
    const { tweaks } = await server.apply('5', '--server', 'nginx');
    expect(tweaks.find(({ name }) => name === 'reuseport-cbpf').reason).toContain('nginx-reuseport');
    expect(await server.ask('ss -Htln "sport = 8080" | wc -l')).toBe('1');
  });
});
