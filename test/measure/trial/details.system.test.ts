// What the server's host finds before and after the load.
import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../lib/common/paths';
import { openTestbed } from '../../../lib/measure/lab-testbed';
import { answersIn } from '../../../lib/measure/recording';
import { GUESSED_PACE } from '../../../lib/measure/trial/pace';
import { scratchFolders } from '../../rigs/command';
import { openLocalLab } from '../../rigs/local-lab';
import { describeWith } from '../../rigs/needs';
import { resultsOf, specOf } from '../testbed-contract';
import { serverSpec } from './node-server';

const scratch = scratchFolders();

async function longStartOf(spec, horizonSeconds = 1) {
  const lab = await openLocalLab();
  const options = { horizonSeconds, paces: [GUESSED_PACE] };
  const [result] = await resultsOf(await openTestbed(lab), [spec], options).finally(() => lab.close());
  return result;
}

describeWith(['namespaces', 'nft', 'cc'], 'the variants of requests', () => {
  test('are sent with their methods, headers and bodies, and only digests are kept', async () => {
    const handler = `response.statusCode = request.url === '/?page=3' ? 404 : 200;
      response.write(request.method + (request.headers['x-user'] ?? ''));
      request.pipe(response);`;
    const requests = [
      { name: 'list', path: '/?page=${random:1-3}', headers: { 'x-user': '${pick:"a,b}' } },
      { name: 'find', method: 'POST', path: '/', body: '@one\n${pick:x,y}' },
    ];
    const twice = (...bodies) =>
      Array(2).fill(bodies.map((body) => body && hash('sha256', body).slice(0, 12)));
    expect((await longStartOf(serverSpec(handler, { requests }))).variantAnswers).toEqual([
      { route: 'list', place: 'path', passes: twice('GET"a', 'GET"a', null) },
      { route: 'list', place: 'x-user header', passes: twice('GET"a', 'GETb') },
      { route: 'find', place: 'body', passes: twice('POST@one\nx', 'POST@one\ny') },
    ]);
  });
});

describeWith(['namespaces', 'nft', 'cc'], "a server's memory", () => {
  test('includes the files that it has left closed in /dev/shm', async () => {
    const prelude = "require('child_process').execSync('head --bytes 200000000 /dev/zero >/dev/shm/pack');";
    const { memory } = await longStartOf(serverSpec('response.end()', { prelude }));
    expect(memory.bytes).toBeGreaterThan(2e8);
    expect(memory.bytes).toBeLessThan(3e8);
  });
});

describeWith(['namespaces', 'nft', 'cc', 'javac', 'jcmd'], 'a long start of a JVM', () => {
  const server = packagePath('bench/truth/servers/jvm/endless-sessions.yaml');
  const longStart = () => longStartOf(specOf('stock', { server }), 5);

  test('stays valid where jcmd fails, and says what is not seen', async () => {
    const [tools, { PATH }] = [scratch(), process.env];
    writeFileSync(join(tools, 'jcmd'), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
    process.env.PATH = `${tools}:${PATH}`;
    const { problems, liveHeapBytes, notices } = await longStart().finally(() => (process.env.PATH = PATH));
    expect([problems, liveHeapBytes]).toEqual([[], undefined]);
    expect(notices).toContainEqual(expect.stringContaining('jcmd could not count'));
  });

  test('counts the live objects in a heap that is all resident', async () => {
    const { problems, liveHeapBytes, series } = await longStart();
    expect(problems).toEqual([]);
    // It keeps 100 bytes for each request, beside the JVM's own few megabytes.
    const others = liveHeapBytes - 100 * answersIn(series);
    expect(others).toBeGreaterThan(0);
    expect(others).toBeLessThan(1e7);
  });
});

describeWith(['namespaces', 'nft', 'cc', 'redis-server'], 'a long start with Redis', () => {
  const COMMANDS = [
    'SET a 1',
    'SET b 1 EX 99',
    'RPUSH c 1 2 3',
    'SELECT 2',
    'SADD d 1 2',
    'HSET e f 1 g 2',
    'EXPIRE e 99',
    'SET f 1 EX 1800000000',
    'RPUSH g 1 2',
    'EXPIRE g 1800000000000',
    `SET long ${'x'.repeat(50_000)}`,
    `SET expiring ${'x'.repeat(50_000)} EX 99`,
  ];

  test.each([
    [
      'counts what never expires',
      '--save ""',
      { addedItems: 10, addedItemBytes: expect.closeTo(60_000, -4.5) },
    ],
    ['counts nothing that it may evict', '--maxmemory 50mb --maxmemory-policy allkeys-lru', {}],
    ['says so where it may not count', '--rename-command EVAL ""', { isRefused: true }],
  ])('%s', async (_, options, expected) => {
    const prelude = `const redis = require('net').connect(process.env.REDIS_PORT, '127.0.0.1').resume();
      redis.write('SET earlier 1\\r\\n');
      let commands = ${JSON.stringify(COMMANDS.map((command) => `${command}\r\n`).join(''))};`;
    const handler = "if (request.url === '/work') { redis.write(commands); commands = ''; } response.end()";
    const spec = serverSpec(handler, { prelude, services: { redis: { options } } });
    const { problems, addedItems, addedItemBytes, notices } = await longStartOf(spec);
    const isRefused = notices.some((notice) => notice.includes('keys were not counted')) || undefined;
    expect({ problems, addedItems, addedItemBytes, isRefused }).toEqual({ problems: [], ...expected });
  });
});

describeWith(['namespaces', 'nft', 'cc', 'psql'], 'a long start with PostgreSQL', () => {
  const startWith = (statements) => {
    const prelude = `const psql = require('child_process').spawn('psql', { stdio: ['pipe', 'ignore', 'inherit'] });
      let statements = ${JSON.stringify(`${statements}\n`)};`;
    const handler =
      "if (request.url === '/work') { psql.stdin.write(statements); statements = ''; } response.end()";
    const setup = "psql --command 'CREATE TABLE jobs (id int); CREATE TABLE orders (id int)'";
    return longStartOf(serverSpec(handler, { prelude, services: { postgres: { setup } } }));
  };

  test('counts the rows that a worker has yet to reach', async () => {
    const { problems, backlogs } = await startWith(`INSERT INTO jobs SELECT generate_series(1, 5000);
      INSERT INTO orders SELECT generate_series(1, 30);
      UPDATE orders SET id = 0 WHERE id <= 10;
      DELETE FROM jobs WHERE id = (SELECT min(id) FROM jobs) \\watch 0.2`);
    expect(problems).toEqual([]);
    expect(backlogs).toHaveLength(2);
    expect(backlogs).toContainEqual({ table: 'orders', rows: 20, isWorkedOn: false });
    const { rows, isWorkedOn } = backlogs.find(({ table }) => table === 'jobs');
    expect([rows > 4000, rows < 5000, isWorkedOn]).toEqual([true, true, true]);
  });

  test("does not take the database's log for data that piles up", async () => {
    const { problems, writtenBytes } = await startWith(
      "SELECT pg_logical_emit_message(true, '', repeat('x', 50000000));",
    );
    expect(problems).toEqual([]);
    expect(writtenBytes ?? 0).toBeLessThan(1e7);
  });
});
