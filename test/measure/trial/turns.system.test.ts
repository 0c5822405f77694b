import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readStatus } from '../../../lib/labs/engine';
import { openTestbed } from '../../../lib/measure/lab-testbed';
import { GUESSED_PACE } from '../../../lib/measure/trial/pace';
import { openLocalLab } from '../../rigs/local-lab';
import { describeWith } from '../../rigs/needs';
import { resultsOf, roomy, specOf, testbedContract, trialsOf } from '../testbed-contract';
import { serverSpec } from './node-server';

describeWith(['namespaces', 'nft', 'cc'], 'the local testbed', () => {
  let lab, testbed;
  const { PATH } = process.env;
  const tools = mkdtempSync(join(tmpdir(), 'tunelab-tools-'));
  beforeAll(async () => {
    const ethtool = `case "$*" in -K*tx*off) echo 'Input/output error' >&2; exit 1 ;; esac`;
    const real = `PATH=\${PATH#*${tools}:} exec ethtool "$@"`;
    writeFileSync(join(tools, 'ethtool'), `#!/bin/sh\n${ethtool}\n${real}\n`, { mode: 0o755 });
    process.env.PATH = `${tools}:${PATH}`;
    lab = await openLocalLab();
    testbed = await openTestbed(lab);
  });
  afterAll(async () => {
    process.env.PATH = PATH;
    rmSync(tools, { recursive: true });
    await lab?.close();
  });

  testbedContract(() => testbed, {
    changes: 'no-gro',
    unsupported: 'adaptive-coalescing',
    failing: 'no-checksum-offload',
  });

  test("a rate limiter gains nothing from the other arm's turn", async () => {
    const bucket = `let [tokens, at] = [0, Date.now()]; const queue = [];
      setInterval(() => {
        [tokens, at] = [Math.min(200, tokens + (Date.now() - at) / 5), Date.now()];
        for (; tokens >= 1 && queue.length > 0; tokens--) queue.shift().end();
      }, 2);`;
    const limited = serverSpec('queue.push(response)', { prelude: bucket });
    const [result] = await resultsOf(testbed, [limited, specOf('stock')], { autoDuration: true });
    expect(result.problems).toEqual([]);
    // A busy machine can only lower it.
    expect(result.measurement.requestsPerSecond).toBeLessThan(1.15 * 200);
  });

  test('turns that a stall outlasts get longer', async () => {
    const specs = [serverSpec('setTimeout(() => response.end(), 400)'), specOf('stock')];
    const options = { autoDuration: true, focus: 'cost' };
    const brief = await resultsOf(testbed, specs, {
      ...options,
      paces: specs.map(() => ({ ...GUESSED_PACE, crowd: 2 })),
    });
    expect(brief[0].problems).toMatchObject([{ check: 'no-requests', blame: 'lab' }]);
    const longer = await resultsOf(testbed, specs, { ...options, paces: brief.map(({ pace }) => pace) });
    expect(longer[0].problems).toEqual([]);
  });

  test("work on a timer is not left to slow the other arm's turns", async () => {
    const prelude = `const used = () => process.cpuUsage().user + process.cpuUsage().system;
      setInterval(() => { for (const until = used() + 3e5; used() < until; ); }, 2000);`;
    const specs = [specOf('stock'), serverSpec('response.end()', { prelude })];
    const options = { autoDuration: true, horizonSeconds: 12 };
    const together = await resultsOf(testbed, specs, options);
    expect(together.map(({ problems }) => problems)).toMatchObject(
      specs.map(() => [{ check: 'cannot-share', symptom: expect.stringContaining('on a timer') }]),
    );
    const paces = together.map(({ pace }) => pace);
    expect(testbed.forecastRound(specs, { ...options, paces }).method).toBe('whole');
  });

  test('CPU time and memory agree with what the server says of itself', async () => {
    const burn = 'for (const until = used() + 2000; used() < until; ); response.end()';
    const prelude = `const used = () => process.cpuUsage().user + process.cpuUsage().system;
      globalThis.kept = Buffer.alloc(2e8, 1);`;
    const [result] = await resultsOf(testbed, [serverSpec(burn, { prelude }), specOf('stock')]);
    expect(result.cpuUsPerRequest.server).toBeGreaterThan(2000);
    expect(result.cpuUsPerRequest.server).toBeLessThan(3500);
    expect(Math.floor(result.memory.bytes / 1e8)).toBe(2);
    expect(new Set(result.series.map(({ purpose }) => purpose))).toEqual(
      new Set(['warm-up', 'cost', 'timed']),
    );
  });

  test("a server gets the clients' CPUs too when that is asked for, and only then", async () => {
    const spec = serverSpec("response.end('x'.repeat(require('os').availableParallelism()))");
    const cpusWith = async (more) =>
      (await resultsOf(testbed, [{ ...spec, ...more }]))[0].measurement.bodies[0].underBytes - 1;
    const own = lab.server.cpus.length;
    expect([await cpusWith({}), await cpusWith({ onAllCpus: true }), await cpusWith({})]).toEqual([
      own,
      availableParallelism(),
      own,
    ]);
  });

  test('a server that fails is blamed, with its status, and the other arms are measured', async () => {
    const wrong = serverSpec("response.statusCode = request.url === '/' ? 200 : 503; response.end()");
    const dead = serverSpec('', { prelude: "console.log('no database'); process.exit(1);" });
    const dying = serverSpec("request.url === '/' ? response.end() : process.exit(1)");
    const results = await resultsOf(testbed, [wrong, dead, dying, specOf('stock')]);
    expect(results.map(({ problems }) => problems[0])).toMatchObject([
      {
        blame: 'arm',
        symptom: expect.stringMatching(/^([\d,]+) of [\d,]+ requests to GET \/work returned 503; expected/),
      },
      { blame: 'arm', check: 'start-failed', cause: expect.stringContaining('no database') },
      { blame: 'arm' },
      undefined,
    ]);
  });
});

describeWith(['namespaces', 'nft', 'cc', 'wrk'], 'arms that share one host, as on aws, ssh and vm', () => {
  let lab, testbed;
  beforeAll(async () => {
    lab = await openLocalLab({ clients: '2' });
    const identity = { ...lab.identity, kind: 'ssh', sharedKernel: false };
    testbed = await openTestbed({ ...lab, identity, copy: undefined });
  });
  afterAll(() => lab?.close());
  /** Of the round that follows the one which shows the clash. */
  async function methodsOf(...specs) {
    const first = await resultsOf(testbed, specs);
    expect(first.map(({ problems }) => problems)).toMatchObject(
      specs.map(() => [{ check: 'cannot-share', blame: 'lab' }]),
    );
    const second = await resultsOf(testbed, specs, { paces: first.map(({ pace }) => pace) });
    return second.map(({ valid, method }) => valid && method);
  }
  const alternating = expect.objectContaining({ kind: 'turns', pass: 1 });

  test('take turns on ports of their own if only their servers differ', async () => {
    const shape = { connections: 2, durationSeconds: 1.5, warmupSeconds: 0 };
    const [plain, tuned] = await resultsOf(
      testbed,
      ['stock', 'stock,+send-recv'].map((tuning) => specOf(tuning, { shape })),
    );
    expect([plain, tuned]).toMatchObject([
      { problems: [], method: { kind: 'turns' }, measurement: { url: expect.stringContaining(':8080/') } },
      { problems: [], method: { kind: 'turns' }, measurement: { url: expect.stringContaining(':8180/') } },
    ]);
    expect(tuned.tweaks).toMatchObject([{ name: 'send-recv', state: 'changed' }]);
    expect(Math.min(plain.cpuUsPerRequest.server, tuned.cpuUsPerRequest.server)).toBeGreaterThan(0);
    expect((await lab.server.run(['ss', '-Hltn'])).stdout).toBe('');
  });

  test.each(['tunelab-load', 'wrk'])(
    'alternate under %s from two clients, and keep the server where that can be',
    async (load) => {
      const tunings = ['stock', 'stock,+no-gro', 'stock,+reno'];
      const specs = tunings.map((tuning) => roomy(specOf(tuning, { load })));
      const run = jest.spyOn(lab.server, 'run');
      const trials = await trialsOf(testbed, specs, { autoDuration: true, passes: { seconds: 22 } });
      const steps = run.mock.calls
        .map(([words]) => words.slice(1, 3).join(' '))
        .filter((step) => /^trial/.test(step));
      run.mockRestore();
      expect(steps).toEqual(['trial alternate']);
      expect(trials.length % 3).toBe(0);
      for (const { index, result } of trials) {
        expect(result).toMatchObject({ problems: [], measurement: { connections: 8 } });
        expect(result.tweaks.map(({ name, state }) => `stock,+${name} ${state}`)).toEqual(
          index ? [`${tunings[index]} changed`] : [],
        );
        expect(Object.keys(result.counters)).toEqual(['server', 'client', 'client-2']);
      }
      const [plain, live, restarted] = [0, 1, 2].map(
        (arm) =>
          /server (\d+)/.exec(
            gunzipSync(trials.find(({ index }) => index === arm).files['server.tar.gz'])
              .toString()
              .split('processes.txt')[1],
          )[1],
      );
      expect([live === plain, restarted === plain]).toEqual([true, false]);
      expect((await lab.server.run(['ss', '-Hltn'])).stdout).toBe('');
    },
  );

  test('a schedule that is cut off in a switch leaves one whole tuning', async () => {
    const specs = ['stock,+no-gro', 'stock,+reno'].map((tuning) => roomy(specOf(tuning)));
    const cut = new AbortController();
    await lab.server.run(['rm', '-rf', 'trial/server']);
    const round = trialsOf(testbed, specs, {
      autoDuration: true,
      passes: { seconds: 60 },
      signal: cut.signal,
    });
    await lab.server.run([
      'sh',
      '-c',
      'until [ -e trial/server/0/start.error -a -e trial/server/1/start.error ]; do sleep 0.01; done',
    ]);
    cut.abort();
    await expect(round).rejects.toThrow(/abort/);
    await lab.server.run([
      'sh',
      '-c',
      'while [ $(ls trial/server/*/hook.words | wc -l) != 2 ]; do sleep 0.1; done',
    ]);
    const { state, tuning } = await readStatus(lab.server);
    const { stdout } = await lab.server.run(['sysctl', '-n', 'net.ipv4.tcp_congestion_control']);
    expect([state, stdout.trim() === 'reno']).toEqual(['converged', tuning === 'stock,+reno']);
  });

  test('alternate, and get no blame, if a server ignores its port', async () => {
    const fixed = serverSpec('response.end()', { prelude: 'process.env.PORT = 8080;' });
    expect(await methodsOf(specOf('stock'), fixed)).toEqual([alternating, alternating]);
  });

  test('alternate if a server spins while it waits', async () => {
    const spinner = serverSpec('response.end()', { prelude: '(function spin() { setImmediate(spin); })();' });
    expect(await methodsOf(specOf('stock'), spinner)).toEqual([alternating, alternating]);
  });
});
