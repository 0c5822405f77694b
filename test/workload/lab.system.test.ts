import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { openTestbed } from '../../lib/measure/lab-testbed';
import { packagePath } from '../../lib/common/paths';
import { applyTuning } from '../../lib/labs/engine';
import { loadWorkload } from '../../lib/workload';
import { asIfKnown, trialsOf } from '../measure/testbed-contract';
import { scratchFolders, tunelab } from '../rigs/command';
import { openLocalLab } from '../rigs/local-lab';
import { describeWith } from '../rigs/needs';

describeWith(['linux', 'namespaces', 'nft', 'curl', 'slirp4netns'], 'a workload file, run locally', () => {
  const scratch = scratchFolders();
  let lab, testbed;

  beforeAll(async () => {
    lab = await openLocalLab();
    testbed = await openTestbed(lab);
  });
  afterAll(() => lab.close());

  function project(server, rest = {}) {
    const folder = scratch();
    cpSync(join(__dirname, 'fixtures', 'server.cjs'), join(folder, 'server.js'));
    const file = { server: { start: 'node server.js', ...server }, requests: [{ path: '/' }], ...rest };
    if (server) writeFileSync(join(folder, 'tunelab.yaml'), JSON.stringify(file));
    return folder;
  }

  async function round(...arms) {
    const shape = { connections: 2, durationSeconds: 0.3, warmupSeconds: 0 };
    const specs = arms.map((arm) => ({ tuning: 'stock', load: 'tunelab-load', shape, ...arm }));
    return (await trialsOf(testbed, specs, asIfKnown(specs))).sort((a, b) => a.index - b.index);
  }

  const trial = async (server, tuning = 'stock') => (await round({ server, tuning }))[0].result;
  const problemsOf = (server) =>
    trial(server).then(
      ({ problems }) => problems.map((each) => Object.values(each).join(' ')).join(),
      String,
    );

  test("init's file runs with its POST example, and our own server's tweaks are unsupported", async () => {
    const folder = project(null);
    const file = join(folder, 'tunelab.yaml');
    expect((await tunelab(['init', folder])).status).toBe(0);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^ {2}# (?=- | {2}\w|env:)/gm, '  '));
    expect(await tunelab(['init', folder])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('exists'),
    });

    const { problems, tweaks } = await trial(file, 'stock,+send-recv,+no-iptables');
    expect(problems).toEqual([]);
    expect(tweaks).toMatchObject([
      { name: 'send-recv', state: 'unsupported' },
      { name: 'no-iptables', state: 'changed' },
    ]);
  });

  test('variables reach the build and the server as text, on its own port', async () => {
    const NOTE = `it's "a b" $(exit 1) *\nsecond line`;
    const server = {
      env: { NOTE },
      port: 9123,
      build: 'printf %s "$NOTE" >built',
      start: 'test "$(cat built)" = "$NOTE"\nnode server.js',
    };
    const folder = project(server, {
      ready: { body: NOTE },
      requests: [{ path: '/a b', expect: { body: NOTE } }],
    });
    expect((await trial(folder)).problems).toEqual([]);
  });

  test.each([
    [
      'a failed build',
      { build: 'echo no such header >&2\nfalse\necho went on' },
      {},
      /could not be built.*no such header$/s,
    ],
    ['a crash at the start', { start: 'node missing.js' }, {}, /ended as it started.*Cannot find module/s],
    [
      'a wrong answer',
      {},
      { ready: { body: 'fine', timeout: 5 } },
      /gave 200 "ok", and `ready` wants 200 with "fine".*listening with/s,
    ],
    [
      'a wrong path',
      {},
      { ready: { path: '/missing' } },
      /keeps giving a wrong answer.*GET \/missing gave 404.*Correct `ready.path`.*listening with/s,
    ],
    [
      'an error on every request',
      { start: `node -e "http.createServer((_, r) => r.writeHead(500).end()).listen($PORT)"` },
      {},
      /keeps giving a wrong answer.*gave 500.*an error of its own/s,
    ],
    [
      'a listener on loopback',
      { env: { HOST: '127.0.0.1' } },
      {},
      /listens only on 127.0.0.1:8080.*Make it listen on 0.0.0.0/,
    ],
    [
      'a service that ends',
      {},
      { services: { queue: { start: 'echo no disk; exit 1' } } },
      /service queue ended as it started.*no disk/s,
    ],
    [
      'a failed set-up',
      {},
      { services: { queue: { start: 'node server.js', setup: 'echo no table; false' } } },
      /`setup` of the service queue exited with status 1.*no table/s,
    ],
    ['a refused login', {}, { login: { path: '/missing' } }, /login returned 404/],
    ['an image', { image: 'example:1' }, {}, /local lab runs no containers. Use --lab vm/],
  ])('%s says why, with the log', async (_, server, rest, message) => {
    expect(await problemsOf(project(server, rest))).toMatch(message);
  });

  test('a server that gives 503 while it starts is waited for, and 404 too with a long timeout', async () => {
    const trials = await round(
      { server: project({ env: { AT_FIRST: 503 } }) },
      { server: project({ env: { AT_FIRST: 404 } }, { ready: { timeout: 90 } }) },
    );
    expect(trials.map(({ result }) => result.problems)).toEqual([[], []]);
  });

  test('a server that daemonizes is measured and ended, and what it writes reaches no other start', async () => {
    const start = 'test ! -e pid\ntouch pid\nrm built\nsetsid --fork node server.js';
    const server = project({ build: 'touch built', start });
    for (let start = 0; start < 2; start++) {
      for (const { result } of await round({ server }, { server, tuning: 'stock,+no-iptables' })) {
        expect(result.problems).toEqual([]);
        expect(result.cpuUsPerRequest.server).toBeGreaterThan(0);
      }
    }
    await testbed.restore();
    expect((await lab.server.run(['pgrep', '--full', 'node server.js'])).stdout).toBe('');
  });

  test('a stub answers at its URL, and a flow logs in on each connection', async () => {
    const services = { 'pay-api': { stub: { delay: '20ms', status: 402, body: { paid: false } } } };
    const start = `NOTE=$(curl -s --noproxy "*" -w ' %{http_code} %{content_type}' $PAY_API_URL/charges) node server.js`;
    const requests = (field) => [
      { name: 'login', once: true, method: 'POST', path: '/login' },
      {
        path: '/private',
        headers: { Authorization: `\${login:${field}}` },
        expect: { body: '{"paid":false} 402 application/json' },
      },
    ];
    const flow = (field) => project({ start }, { services, ready: { path: '/' }, requests: requests(field) });
    expect(await problemsOf(flow('data.token'))).toBe('');
    expect(await problemsOf(flow('token'))).toContain('in the response to login, "token" is not one of its');
  });

  test("a service's data is set up once and restored for each trial, and knobs reach the server", async () => {
    const services = {
      store: {
        start: 'touch "$DATA/count"\nNOTE=$(cat "$DATA/count") node server.js',
        setup: 'echo -n set-up >>"$DATA/count"',
        reset: 'echo -n spoilt >>"$DATA/count"',
      },
    };

    const start = 'NOTE="$(curl -s --noproxy "*" localhost:$STORE_PORT) $size" node server.js';
    const server = project(
      { start },
      { services, knobs: { size: [1, 2] }, requests: [{ path: '/', expect: { body: 'set-up 2' } }] },
    );
    const [usual, chosen] = await round({ server }, { server, knobs: { size: '2' } });
    expect([usual.result.valid, chosen.result.problems]).toEqual([false, []]);
    expect(Object.keys(chosen.result.cpuUsPerRequest.services)).toEqual(['store']);
    expect((await round({ server, knobs: { size: '2' } }))[0].result.problems).toEqual([]);
  });

  test('requests carry the token and cookie of a login, over TLS, and no secret comes back', async () => {
    process.env.TEST_PASSWORD = 'open sesame';
    const login = { path: '/login', body: { password: '${env:TEST_PASSWORD}' } };
    const requests = [
      { path: '/private', headers: { Authorization: '${login:data.token}' } },
      { path: '/by/${env:TEST_PASSWORD}', expect: { status: 202 } },
    ];
    const server = project(
      { scheme: 'https', env: { NOTE: '${env:TEST_PASSWORD}' } },
      { login, requests, headers: { 'X-Key': '${env:TEST_PASSWORD}' }, ready: { path: '/keyed' } },
    );
    const [{ result, files }] = await round({ server });
    expect(result.problems).toEqual([]);
    const kept = Object.values(files)
      .map((file) => gunzipSync(file).toString())
      .join();
    expect(kept).toContain('listening with ***');
    expect(kept).toContain('issued ***');
    expect(kept + JSON.stringify(result)).not.toMatch(/open( |%20)sesame|token-of-|session-of-|refresh-of-/);
    process.env.TEST_PART = 'n ses';
    const env = { PART: '${env:TEST_PART}', A: '${env:TEST_PASSWORD}' };
    expect(await problemsOf(project({ start: 'echo $A; false', env }))).toMatch(
      /ended as it started.*:\n\*\*\*/,
    );
  });

  test("a server's log is capped on disk, and keeps its end", async () => {
    const script = `supervise=$(tunelab-host tool tunelab-supervise)
      "$supervise" sh -c 'yes | head -c 30M; echo last' >"$0/log"; du -k "$0/log" | cut -f1; tail -n1 "$0/log"`;
    const [kibibytes, last] = (await lab.server.run(['bash', '-c', script, scratch()])).stdout.split('\n');
    expect([Number(kibibytes) < 9000, last]).toEqual([true, 'last']);
  });

  test('a server that logs 100 KB lines is measured, and only the end of its log is kept', async () => {
    const start = `node -e 'for (let n = 0; n < 300; n++) console.log("x".repeat(1e5))'
      sleep 1.2; truncate --size 2G /dev/stdout; node server.js >>/dev/stdout`;
    const [{ result, files }] = await round({ server: project({ start }) });
    expect(result.problems).toEqual([]);
    const kept = Buffer.concat(Object.values(files).map((file) => gunzipSync(file)));
    expect([kept.includes('listening with'), kept.length < 1e6]).toEqual([true, true]);
  });

  test('a new value of a variable that the build reads makes a new build', async () => {
    const server = project({
      env: { MODE: '${env:TEST_MODE}' },
      build: 'printf %s "$MODE" >built',
      start: 'NOTE=$(cat built) node server.js',
    });
    for (const mode of ['quick', 'thorough']) {
      process.env.TEST_MODE = mode;
      const workload = await loadWorkload(server);
      await workload.install(lab.server);
      await applyTuning(lab, 'stock', { server: workload.hostServer });
      expect((await lab.server.run(['curl', '--noproxy', '*', 'localhost:8080'])).stdout).toBe(mode);
    }
  });

  describeWith(['psql', 'redis-server', 'python3'], 'the example', () => {
    test('runs with PostgreSQL and Redis, whose CPU is counted apart', async () => {
      const server = packagePath('assets', 'examples', 'orders');
      // Each arm inserts the same references, which only a database of its own accepts.
      for (const { result } of await round({ server }, { server, knobs: { workers: '2' } })) {
        expect(result.problems).toEqual([]);
        expect(result.measurement.routes.map(({ name }) => name)).toEqual([
          'read an order',
          'place an order',
        ]);
        expect(result.cpuUsPerRequest.services).toEqual({
          postgres: expect.any(Number),
          redis: expect.any(Number),
        });
      }
    }, 300_000);
  });

  test('a crash under load is an invalid trial that shows the log', async () => {
    const { valid, problems } = await trial(
      project({}, { ready: { path: '/' }, requests: [{ path: '/crash' }] }),
    );
    expect(valid).toBe(false);
    expect(JSON.stringify(problems)).toContain('out of luck');
  });
});
