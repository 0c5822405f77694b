import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { findLoadTool } from '../../lib/measure/load-tools';
import { hideSecrets, knobCombinations, loadWorkload, requestDifference } from '../../lib/workload';
import { escapePlaceholders } from '../../lib/workload/placeholders';
import { scratchFolders } from '../rigs/command';

const scratch = scratchFolders();
const SECRET = 'p&ss "word"/1';

beforeEach(() => (process.env.TEST_SECRET = SECRET));

function load(text, files = {}, choice = {}) {
  const folder = scratch();
  const file = `name: shop\n${text.includes('server:') ? '' : 'server: { start: x }\n'}${text}\n`;
  for (const [name, content] of Object.entries({ ...files, 'tunelab.yaml': file }))
    writeFileSync(join(folder, name), content);
  return loadWorkload({ server: folder, ...choice });
}

const request = (...lines) => `requests:\n  - ${lines.join('\n    ')}`;
const ROOT = request('path: /');
const first = async (...lines) =>
  (await load(request(...lines), { 'ids.txt': '\ufeff7\r\n\r\na b\r\n' })).requests[0];

test.each([
  [
    '{ a: 1.10, b: 12345678901234567890, c: 1e3, d: -0 }',
    '{"a":1.10,"b":12345678901234567890,"c":1e3,"d":-0}',
  ],
  ['{ 2: x, 1: y, 007: z, 1.10: w }', '{"2":"x","1":"y","007":"z","1.10":"w"}'],
  ['["01234", no, True, ~, 2024-01-02, { a }, []]', '["01234","no",true,null,"2024-01-02",{"a":null},[]]'],
  ['[&a { n: 1.0, m: 1 }, *a, { <<: *a, m: 2 }]', '[{"n":1.0,"m":1},{"n":1.0,"m":1},{"n":1.0,"m":2}]'],
])('the body %s is sent as typed', async (typed, sent) => {
  expect((await first('path: /', `body: ${typed}`)).body).toBe(sent);
});

test('any JSON value is sent as the same value', async () => {
  const property = fc.asyncProperty(fc.array(fc.jsonValue({ maxDepth: 3 })), async (value) => {
    expect((await first('path: /', `body: ${JSON.stringify(value)}`)).body).toBe(JSON.stringify(value));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('paths and bodies vary, each value encoded for its place', async () => {
  const body = [
    'body:',
    '  n: ${random:1-9}',
    '  text: "${random:1-9}"',
    '  name: ${pick:a"b,c}',
    '  id: u-${uuid}',
  ];
  const digit = { kind: 'random', from: 1, to: 9 };
  expect(await first('path: /a b/${line:ids.txt}?n=${sequence}', ...body)).toMatchObject({
    name: 'GET /a b/${line:ids.txt}',
    path: '/a%20b/7?n=1',
    varying: {
      path: ['/a%20b/', { kind: 'choice', values: ['7', 'a%20b'] }, '?n=', { kind: 'sequence' }],
      body: [
        '{"n":',
        digit,
        ',"text":"',
        digit,
        '","name":"',
        { kind: 'choice', values: ['a\\"b', 'c'] },
        '","id":"u-',
        { kind: 'uuid' },
        '"}',
      ],
    },
  });
});

test('a doubled $ makes any placeholder plain text', async () => {
  const foreign = '${name} ${line} ${env:HOME} $${a + b} $$ ${{ c }} ${${d}}';
  const sent = await first('path: /', `body: '${escapePlaceholders(foreign)}'`);
  expect([sent.body, sent.varying]).toEqual([foreign, undefined]);
});

describe('a flow', () => {
  const FLOW = `headers: { A: '\${in:token}', B: b }
requests: [{ name: in, path: /in, once: yes }, { name: create, path: /c }, { path: '/\${create:id}' }]`;
  const invoke = async (tool, text, shape = {}) =>
    findLoadTool(tool).invocation({
      url: 'http://server:8080',
      workload: await load(text),
      shape: { connections: 1, durationSeconds: 1, warmupSeconds: 0, ...shape },
      threads: 1,
    });

  test('gives the checks of the server no header that needs a response', async () => {
    expect((await load(FLOW)).requests[0].headers).toEqual({ B: 'b' });
  });

  test('keeps its login when --path replaces its requests', async () => {
    const { args, files } = await invoke('tunelab-load', FLOW, { path: '/other' });
    expect(args.join(' ')).toMatch(/--request 1 GET \/other .*--request 0 GET \/in .*--keep v1=text:token/);
    expect(Object.values(files)).toContain('B: b\nA: {{v1}}\n');
  });

  test.each([
    ['wrk', FLOW, {}, 'Use --load tunelab-load'],
    ['oha', 'requests: [{ path: /in, once: true }, { path: / }]', {}, 'once on each connection'],
    ['wrk', ROOT, { thinkSeconds: 1 }, 'wait between requests'],
    ['tunelab-load', FLOW, { pipeline: 2 }, 'Drop --pipeline 2'],
    ['tunelab-load', ROOT, { pipeline: 2, thinkSeconds: 1 }, 'Drop --pipeline 2'],
  ])('or a think time is refused where it cannot be sent (%#)', async (tool, text, shape, message) => {
    await expect(invoke(tool, text, shape)).rejects.toThrow(message);
  });
});

test('routes have distinct names', async () => {
  const { requests } = await load(
    'requests: [{ path: /a?x }, { path: /b?1 }, { path: /b?2 }, { path: /b?2 }, { path: /c, name: own }]',
  );
  expect(requests.map(({ name }) => name)).toEqual(['GET /a', 'GET /b?1', 'GET /b?2', 'GET /b?2 #4', 'own']);
});

describe('a secret', () => {
  const USES = `server: { start: x, env: { A: "\${env:TEST_SECRET}" } }
headers: { X-Key: "k \${env:TEST_SECRET}" }
${request('path: /?k=${env:TEST_SECRET}', 'body: { k: "${env:TEST_SECRET}" }')}`;

  test('is encoded for its place', async () => {
    const [{ name, path, headers, body }] = (await load(USES)).requests;
    expect(name).toBe('GET /');
    expect([new URL(path, 'http://x').searchParams.get('k'), headers['X-Key'], JSON.parse(body).k]).toEqual([
      SECRET,
      `k ${SECRET}`,
      SECRET,
    ]);
  });

  test('is in no id and no command line', async () => {
    const before = await load(USES);
    const commands = [];
    await before.install({
      put: async () => {},
      run: async (words) => commands.push(words) && { exitCode: 0 },
    });
    expect(commands.join()).not.toContain('word');
    process.env.TEST_SECRET = 'another one';
    expect(await load(USES)).toMatchObject({
      hostServer: before.hostServer,
      requestsDigest: before.requestsDigest,
    });
  });

  test.each(['', 'a:', 'ada:'])('is hidden in base64, after "%s"', async (user) => {
    await load(USES);
    const header = `Basic ${Buffer.from(user + SECRET).toString('base64')}`;
    expect(hideSecrets(header)).toMatch(/^Basic .{0,8}\*{3}.{0,4}$/);
  });

  test('is hidden in the names that the server gave, and not in those that programs read', async () => {
    await load(USES);
    const named = (...names) => names.map((name) => ({ name }));
    expect(
      hideSecrets({
        statements: named(`SELECT a FROM "${SECRET}".b`),
        processes: named(`job ${SECRET}`, SECRET),
        routes: named(`GET /${SECRET}`),
      }),
    ).toEqual({
      statements: named('SELECT a FROM "***".b'),
      processes: named('job ***', SECRET),
      routes: named(`GET /${SECRET}`),
    });
  });

  test('is hidden in text, errors and archives, in each spelling', async () => {
    await load(USES);
    const folder = scratch();
    writeFileSync(join(folder, 'log'), `a ${SECRET} b`);
    const archive = execFileSync('tar', ['-czC', folder, 'log']);
    const hidden = hideSecrets({
      list: [encodeURIComponent(SECRET), JSON.stringify(SECRET), 1],
      error: new Error(SECRET),
      archive,
    });
    expect(hidden).toMatchObject({ list: ['***', '"***"', 1], error: { message: '***' } });
    expect(hidden.error.stack).not.toContain(SECRET);
    expect(execFileSync('tar', ['-xzO'], { input: hidden.archive }).toString()).toBe('a ************* b');
  });
});

test.each([
  ['its path', request('path: /b', 'body: x'), 'shop sends GET /a, and shop does not.'],
  ['its body', request('path: /a', 'body: y'), 'shop and shop send GET /a with different bodies.'],
  [
    'a header',
    request('path: /a', 'body: x', 'headers: { A: b }'),
    'shop and shop send GET /a with different headers.',
  ],
])('a request with a change to %s has another digest, and the change is named', async (_, text, sentence) => {
  const [a, b] = [await load(request('path: /a', 'body: x')), await load(text)];
  expect(b.requestsDigest).not.toBe(a.requestsDigest);
  expect([requestDifference(a, a), requestDifference(a, b)]).toEqual([undefined, sentence]);
});

test.each(['bodyFile: f', 'body: ${line:f}'])('the digest follows the file of %s', async (line) => {
  const digest = async (f) => (await load(request('path: /', line), { f })).requestsDigest;
  expect(await digest('1')).toBe(await digest('1'));
  expect(await digest('1')).not.toBe(await digest('2'));
});

describe('knobs', () => {
  const FILE = `knobs: { workers: [1, 2], GC: ["-a,-b", ""] }\n${ROOT}`;

  test.each([
    [[], [{}]],
    [['workers'], [{}, { workers: '2' }]],
    [
      ['Workers=8, 1', 'gc=-a,-b', 'GC='],
      [{ workers: '8' }, { workers: '8', GC: '' }, {}, { GC: '' }],
    ],
  ])('--knob %j gives its combinations', async (flags, combinations) => {
    expect(knobCombinations(await load(FILE), flags)).toEqual(combinations);
  });

  test('change the server, but not its build', async () => {
    const id = async (knobs) => (await load(FILE, {}, { knobs })).hostServer.split('.');
    const [usual, same, other] = [await id({}), await id({ workers: '1' }), await id({ workers: '2' })];
    expect(same).toEqual(usual);
    expect([other[0] === usual[0], other[1] === usual[1]]).toEqual([true, false]);
  });

  test('an unknown one gets a suggestion', async () => {
    await expect(load(FILE, {}, { knobs: { worker: '2' } })).rejects.toThrow('Did you mean "workers"?');
    await expect(loadWorkload({ server: 'nginx', knobs: { a: '2' } })).rejects.toThrow(
      'nginx has no knob "a"',
    );
  });
});

test.each([
  [request('path: /', 'body: [0x1F]'), /:5: JSON has no number 0x1F/],
  [request('path: /', 'body: { a: 1, a: 2 }'), /:5: "a" is given twice/],
  [request('path: /', 'body: { a: ${uuid} }'), /:5: YAML cannot hold \$\{…\} inside/],
  [request('path: /${random:9-1}'), /:4: "9-1" is not a range/],
  [request('path: /${line:gone}'), /:4: There is no file .*gone/],
  [request('path: ${pick:/a,b}'), /:4: the path "b" must start with \//],
  [request('path: /${env:TEST_UNSET}'), /:4: .*TEST_UNSET is not set/],
  [request('path: /${login:id}'), /:4: .*has no "login"/],
  [request('path: /', 'headers: { Host: "${uuid}" }'), /:5: the Host header cannot vary/],
  [request('path: /${id}'), /:4: there is no placeholder \$\{id\}.*double its \$/],
  [request('path: /', 'body: ${line}'), /:5: \$\{line\} lacks a value/],
  [request('path: /', 'headers: { A: "${TOKEN}" }'), /:5: .*write \$\{env:TOKEN\}/],
  [request('path: /${create:id}'), /no placeholder \$\{create:id\}\. There are/],
  [request('name: create', 'path: /${creat:id}'), /:5: .*Did you mean "create"/],
  [request('name: create', 'path: /${create.id}'), /:5: .*Write \$\{create:id\}/],
  [request('name: a', 'path: /${a:id}'), /:4: .*its own response/],
  [request('path: ${uuid}/a'), /:4: the path "\$\{uuid\}\/a" must start with/],
  [request('path: /', 'once: true'), /:3: .*Give one request a weight/],
  ['requests: [{ path: "/${a:id}" }, { name: a, path: / }]', /:3: .*comes later/],
  ['requests: [{ name: a, path: /, weight: 0 }, { path: "/${a:id}" }]', /:3: .*leaves out/],
  ['requests: [{ name: a, path: / }, { path: "/${a:id}", once: true }]', /:3: .*both "once"/],
  [`login: { path: "/\${connection}" }\n${ROOT}`, /:3: all connections share this login/],
  [`server: { start: "x \${env:A}" }\n${ROOT}`, /:2: .*put that under server.env/],
  [`services: [postgres]\n${ROOT}`, /:3: services must have a line for each service/],
  [`services:\n  postgresql:\n${ROOT}`, /:4: .*needs a "start".*Did you mean "postgres"/],
  [`services:\n  redis:\n    setpu: x\n${ROOT}`, /:5: there is no key "setpu" here. Did you mean "setup"/],
  [
    `server: { start: x, env: { REDIS_URL: y } }\nservices: { redis: {} }\n${ROOT}`,
    /:2: REDIS_URL is already set by the service redis/,
  ],
  [`services: { pay: { stub: { delay: 20 } } }\n${ROOT}`, /:3: .*delay "20" must be a time with its unit/],
  [`services: { pay: { stub: { dealy: 2ms } } }\n${ROOT}`, /:3: .*Did you mean "delay"/],
  [`services: { pay: { stub: {}, start: x } }\n${ROOT}`, /:3: a stub takes no "start"/],
  [`services: { pay: { stub: { status: 204, body: x } } }\n${ROOT}`, /:3: .*204 has no body/],
  [`services: { pay: { stub: { body: "\${env:TEST_SECRET}" } } }\n${ROOT}`, /:3: .*takes no placeholder/],
  [`services: { database: { stub: {} }, postgres: {} }\n${ROOT}`, /:3: DATABASE_URL is already set/],
  [`knobs: { PORT: [1] }\n${ROOT}`, /:3: PORT is already set/],
  [`knobs: { workers: 4 }\n${ROOT}`, /:3: knobs.workers "4" must be a list/],
])('mistake %# names its line and its fix', async (text, message) => {
  await expect(load(text)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(message),
  });
});
