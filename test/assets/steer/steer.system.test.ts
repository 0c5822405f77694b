import { chmodSync, copyFileSync, existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { scratchFolders, until } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';
import { makeSanitized } from '../load/sanitized';
import { CONNECTIONS, openNamespace, STEER } from './rig';

const scratch = scratchFolders();
const NEEDS = [
  'linux',
  'root',
  'cc',
  'make',
  'nginx',
  'python3',
  ...(availableParallelism() > 1 ? [] : ['2 CPUs']),
];

// Of 400 fair coins, 35% or 65% is six standard deviations out.
function expectAboutHalf(share) {
  expect(share).toBeGreaterThan(0.35);
  expect(share).toBeLessThan(0.65);
}

function expectSteered({ locality, workers, failures }) {
  expect(locality).toBeGreaterThanOrEqual(0.99);
  expect(workers.map(({ cpu }) => cpu)).toEqual([0, 1]);
  workers.forEach(({ connections }) => expectAboutHalf(connections / CONNECTIONS));
  expect(failures).toBe(false);
}

const refusal = (reason) => ({ status: 1, stdout: '', stderr: expect.stringContaining(reason) });

describeWith(NEEDS, 'tunelab-steer', () => {
  let host;
  beforeAll(() => makeSanitized('steer', 'load'));
  beforeEach(async () => (host = await openNamespace()));
  afterEach(() => host.close());

  it("takes nginx's locality from half to all, and back", async () => {
    await host.nginx({});
    expectAboutHalf((await host.underLoad()).locality);
    expect(await host.steer()).toMatchObject({ status: 0 });
    expectSteered(await host.underLoad());
    expect((await host.steer('--detach')).stdout).toBe('Removed the program from 0.0.0.0:8080\n');
    expectAboutHalf((await host.underLoad()).locality);
    expect(await host.steer('--detach')).toMatchObject({
      status: 0,
      stdout: '0.0.0.0:8080 had no program\n',
    });
  });

  it('is right for listeners out of CPU order, in every group on the port', async () => {
    const listen = 'listen 8080 reuseport; listen [::]:8080 reuseport deferred;';
    await host.nginx({ affinity: 'worker_cpu_affinity 10 01;', listen });
    const { groups } = JSON.parse((await host.steer('--json')).stdout);
    expect(groups.map(({ workers }) => workers.map(({ cpu }) => cpu).join())).toEqual(['1,0', '1,0']);
    expectSteered(await host.underLoad());
    expectSteered(await host.underLoad('[::1]'));
  });

  it('is right for pinned threads, after a closed listener has reordered the group', async () => {
    host.launch('python3', join(__dirname, 'threaded_server.py'), 0, 1);
    await host.awaitWorkers(2);
    const { groups } = JSON.parse((await host.steer('--json')).stdout);
    expect(groups[0].workers.map(({ cpu }) => cpu)).toEqual([1, 0]);
    expectSteered(await host.underLoad());
  });

  it('still serves a CPU that has no worker', async () => {
    await host.nginx({ workers: 1, affinity: 'worker_cpu_affinity 10;' });
    expect(await host.steer()).toMatchObject({ status: 0 });
    const { locality, failures } = await host.underLoad();
    expectAboutHalf(locality);
    expect(failures).toBe(false);
  });

  it('measures a server that it cannot steer', async () => {
    await host.nginx({ affinity: '', listen: 'listen 8080;' });
    expect(await host.steer()).toMatchObject(refusal('no SO_REUSEPORT group'));
    expect(await host.meter()).toMatchObject({ locality: null, connections: 0 });
    expect((await host.underLoad()).workers[0]).toMatchObject({ pinned: false });
  });

  it.each([
    ['', 'is not pinned'],
    ['worker_cpu_affinity 01 01;', 'both listen on CPU 0'],
  ])('explains workers with the affinity "%s"', async (affinity, reason) => {
    await host.nginx({ affinity });
    expect(await host.steer()).toMatchObject(refusal(reason));
  });

  it('explains a port with no server', async () => {
    expect(await host.steer()).toMatchObject(refusal('nothing listens on TCP port 8080'));
  });

  const itWithMptcp = existsSync('/proc/sys/net/mptcp') ? it : it.skip;
  itWithMptcp('explains an MPTCP listener', async () => {
    const server = [
      'import signal, socket',
      // Some kernels have it off in a new network namespace.
      'with open("/proc/sys/net/mptcp/enabled", "w") as switch: switch.write("1")',
      'listener = socket.socket(proto=socket.IPPROTO_MPTCP)',
      'listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)',
      'listener.bind(("", 8080)); listener.listen(); print(flush=True); signal.pause()',
    ];
    const { output } = host.launch('python3', '-c', server.join('\n'));
    await until('the listener', () => output.stdout);
    expect(await host.steer()).toMatchObject(refusal('GODEBUG=multipathtcp=0'));
  });

  it('explains a lack of permission', async () => {
    await host.nginx({});
    const folder = scratch();
    chmodSync(folder, 0o755);
    copyFileSync(STEER, join(folder, 'steer'));
    const asStranger = (...flags) =>
      host.launch('setpriv', '--reuid=12345', join(folder, 'steer'), flags).done;
    expect(await asStranger('--port=8080')).toMatchObject(refusal('no permission'));
    expect(await asStranger('--packets')).toMatchObject(refusal('needs root'));
  });

  it('follows packets from allocation to free', async () => {
    await host.nginx({});
    host.launch(STEER.replace(/steer$/, 'load'), '-R2k', '--spin=0', '-d5m', 'http://127.0.0.1:8080/');
    const trace = async () => JSON.parse((await host.launch(STEER, '--packets', '--json').done).stdout);
    const { packetLocality } = await until(
      'packets',
      () => trace().then((now) => now.packets > 200 && now),
      30,
    );
    // RPS hands about half of the packets to the other CPU.
    expect(packetLocality).toBeGreaterThan(0);
    expect(packetLocality).toBeLessThan(1);
  });

  it.each([[['--port=0']], [['--detach', '--locality']], [['--packets']], [['8080']]])(
    'refuses %j',
    async (flags) => {
      expect(await host.steer(...flags)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('see --help'),
      });
    },
  );
});
