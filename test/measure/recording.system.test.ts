// The real recorder, against processes whose CPU time is known.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import net from 'node:net';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { packagePath } from '../../lib/common/paths';
import { parseCpuList } from '../../lib/labs/cpu-list';
import { loadsOf, parseRecording, rateOf, readingsIn, seriesOf, useOf } from '../../lib/measure/recording';
import { scratchFolders, start, until } from '../rigs/command';
import { describeWith } from '../rigs/needs';

const scratch = scratchFolders();
/** Each runs for 0.1 s of CPU time, its start included, and ends. */
const BURN = `${process.execPath} -e 'for (let u; (u = process.cpuUsage()).user + u.system < 1e5; );'`;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const connect = (port) =>
  until('the recorder', () => {
    const socket = net.connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => socket,
      () => null,
    );
  });

const SHARE = `import mmap; m = mmap.mmap(-1, 10**8); m[::4096] = b'x' * 24415; print('shared', flush=True); input()`;

/** Three processes with the same 100 MB, and 50 more files each. The first has more zombies than a page of /proc lists. */
const FORK = `import os
for _ in range(1200): os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT)
table, files = b'x' * 10**8, [open('/dev/null') for _ in range(50)]
if os.fork() and os.fork(): print('forked', flush=True)
os.read(0, 1)`;

/** Its child burns 0.3 s and ends. It waits for that only when told to. */
const REAP = `import os, time
child = os.fork()
while not child:
    if time.process_time() > 0.3: os._exit(0)
os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
print(child, flush=True); input()
os.wait()
print('reaped', flush=True); input()`;

/** It has the file open twice, and maps half of it. */
const MEMORY_FILE = `import mmap, os
file = os.memfd_create('table'); os.posix_fallocate(file, 0, 10**8)
m = mmap.mmap(file, 5 * 10**7); m[::4096] = b'x' * 12208; print('written', flush=True); input()`;

const COMPILE = `import ctypes, threading
def compile():
    ctypes.CDLL(None).prctl(15, b'C2 CompilerThre')
    print(threading.get_native_id(), flush=True)
    while True: pass
threading.Thread(target=compile, daemon=True).start()
input()`;

const cpusOf = (task) => /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync(`/proc/${task}/status`, 'utf8'))[1];

describeWith(['linux', 'cc', 'make', 'python3'], 'the recorder', () => {
  let dir;
  beforeAll(async () => {
    dir = scratch();
    expect(
      (await start(['make', '-C', packagePath('assets'), `BUILD=${dir}`, 'WERROR=1', 'record']).done).status,
    ).toBe(0);
  });

  test("lends a JIT's thread the spare CPUs and a higher priority for the warm-up alone", async () => {
    const [[own, spare], port] = [parseCpuList(cpusOf('self')), await freePort()];
    const jvm = start(['taskset', '--cpu-list', `${own}`, 'python3', '-c', COMPILE], { stdio: 'pipe' });
    const [compiler] = await once(createInterface(jvm.child.stdout), 'line');
    writeFileSync(join(dir, 'jvm'), `0/server ${jvm.child.pid}\n`);
    const recorder = start([join(dir, 'tunelab-record'), `${port}`, '1', '50', join(dir, 'unread')], {
      stdio: 'pipe',
      env: { TUNELAB_TOKEN: 'right', TUNELAB_SPARE_CPUS: `${spare}` },
    });
    const client = await connect(port);
    const orders = createInterface(client)[Symbol.asyncIterator]();
    client.write('right 0\n');
    recorder.child.stdin.end(`watch ${dir}/jvm\nslice warm-up 0 0 500\nslice cost 0 0 500\n`);

    await orders.next();
    await until('the loan', () => parseCpuList(cpusOf(compiler)).includes(spare));
    expect(cpusOf(jvm.child.pid)).toBe(`${own}`);
    const usual = getPriority();
    // Only the machine's own root may lower a niceness.
    if (spawnSync('nice', ['-n', '-1', 'true']).stderr.length === 0)
      await until('its priority', () => getPriority(Number(compiler)) === usual - 10);
    client.write('\n');
    await orders.next();
    expect([cpusOf(compiler), getPriority(Number(compiler))]).toEqual([`${own}`, usual]);
    client.write('\n');
    expect((await recorder.done).status).toBe(0);
    expect(cpusOf(compiler)).toBe(`${own}`);
    jvm.child.stdin.end('\n');
    client.destroy();
  });

  test('does not count the time of a listed worker again once it has been waited for', async () => {
    const [parent, port] = [start(['python3', '-c', REAP], { stdio: 'pipe' }), await freePort()];
    const said = createInterface(parent.child.stdout)[Symbol.asyncIterator]();
    const { value: worker } = await said.next();
    writeFileSync(join(dir, 'parent'), `0/server ${parent.child.pid}\n0/server ${worker}\n`);
    const recorder = start([join(dir, 'tunelab-record'), `${port}`, '1', '50', join(dir, 'reaping')], {
      stdio: 'pipe',
      env: { TUNELAB_TOKEN: 'right' },
    });
    const client = await connect(port);
    const orders = createInterface(client)[Symbol.asyncIterator]();
    client.write('right 0\n');
    recorder.child.stdin.end(`watch ${dir}/parent\nslice warm-up 0 0 500\nslice cost 0 0 500\n`);

    await orders.next();
    client.write('\n');
    await orders.next();
    parent.child.stdin.write('\n');
    await said.next();
    client.write('\n');
    await recorder.done;
    parent.child.stdin.end('\n');
    client.destroy();

    const [before, after] = parseRecording(readFileSync(join(dir, 'reaping'), 'utf8')).map((stretch) =>
      useOf(stretch.readings, 0).get('server'),
    );
    expect(before.tasks - after.tasks).toBe(1);
    expect(after.cpuSeconds).toBeLessThan(0.15);
  });

  test('counts shared memory once, open files, and children that have ended, notices the end of a service, and turns strangers away', async () => {
    const port = await freePort();
    const server = start(['bash', '-c', `read -r; for _ in 1 2 3 4; do ${BURN}; done; echo burnt; read -r`], {
      stdio: 'pipe',
    });
    const service = start(['cat'], { stdio: 'pipe' });
    const sharing = start(['python3', '-c', SHARE], { stdio: 'pipe' });
    const forking = start(['python3', '-c', FORK], { stdio: 'pipe' });
    const writing = start(['python3', '-c', MEMORY_FILE], { stdio: 'pipe' });
    await Promise.all([sharing, forking, writing].map(({ child }) => once(child.stdout, 'data')));
    const filesOfEach = ['fd', 'map_files'].flatMap((name) =>
      readdirSync(`/proc/${forking.child.pid}/${name}`),
    ).length;
    writeFileSync(
      join(dir, 'processes'),
      `0/server ${server.child.pid}\n0/service:cache ${service.child.pid}\n1/server ${sharing.child.pid}\n2/server ${forking.child.pid}\n3/server ${writing.child.pid}\n`,
    );
    const recorder = start([join(dir, 'tunelab-record'), `${port}`, '1', '50', join(dir, 'recording')], {
      stdio: 'pipe',
      env: { TUNELAB_TOKEN: 'right' },
    });
    await once((await connect(port)).end('wrong 0\n').resume(), 'close');
    const client = await connect(port);
    client.write('right 0\n');
    recorder.child.stdin.end(`watch ${dir}/processes\nslice timed 0 0 500\n`);

    expect(await once(createInterface(client), 'line')).toEqual(['timed 0 0 500']);
    server.child.stdin.write('\n');
    service.child.stdin.end();
    await Promise.all([once(server.child.stdout, 'data'), service.done]);
    client.write('0 paused 300 280 600000 1000 9000 0 100:2000 200:9000;\n');
    expect((await recorder.done).status).toBe(0);
    server.child.stdin.end();
    sharing.child.stdin.end('\n');
    writing.child.stdin.end('\n');
    forking.child.stdin.end();
    client.destroy();

    const stretches = parseRecording(readFileSync(join(dir, 'recording'), 'utf8'), () => undefined);
    const use = useOf(readingsIn(stretches), 0);
    expect(use.get('server').cpuSeconds).toBeGreaterThan(0.37);
    expect(use.get('server').cpuSeconds).toBeLessThan(0.55);
    expect([use.get('server').processes, use.get('service:cache').processes]).toEqual([1, 0]);
    for (const arm of [1, 3])
      expect(useOf(readingsIn(stretches), arm).get('server').memoryBytes / 1e8).toBeCloseTo(1.05, 1);
    const forked = useOf(readingsIn(stretches), 2).get('server');
    expect(forked.memoryBytes / 1e8).toBeCloseTo(1.07, 1);
    expect(forked).toMatchObject({ processes: 3, tasks: 3 + 1200, openFiles: 3 * filesOfEach });
    // A turn with no lead-in counts every answer, over the time until the last.
    expect(rateOf(loadsOf(stretches, 0))).toBe(500);
    expect(seriesOf(stretches, 0).at(-1).slowestUs).toBe(9000);
  });
});
