import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openTestbed } from '../../../lib/measure/lab-testbed';
import { scratchFolders } from '../../rigs/command';
import { openLocalLab } from '../../rigs/local-lab';
import { describeWith } from '../../rigs/needs';
import { resultsOf, specOf, testbedContract } from '../testbed-contract';

const scratch = scratchFolders();

/** A Node server. `handler` is the body of its function of `request` and `response`. */
function serverSpec(handler, { prelude = '', shape = {} } = {}) {
  const folder = join(scratch(), 'server');
  mkdirSync(folder);
  const serve = `require('http').createServer((request, response) => { ${handler} }).listen(process.env.PORT);`;
  writeFileSync(join(folder, 'server.cjs'), `${prelude}\n${serve}`);
  const file = {
    name: 'sample',
    server: { start: `exec ${process.execPath} server.cjs` },
    requests: [{ path: '/work' }],
    ready: { path: '/' },
  };
  writeFileSync(join(folder, 'tunelab.json'), JSON.stringify(file));
  return specOf('stock', { server: folder, shape: { ...specOf('').shape, ...shape } });
}

describeWith(['namespaces', 'nft', 'cc'], 'the local testbed', () => {
  let lab, testbed;
  beforeAll(async () => (testbed = await openTestbed((lab = await openLocalLab()))));
  afterAll(() => lab?.close());

  testbedContract(() => testbed, {
    changes: 'no-gro',
    unsupported: 'adaptive-coalescing',
    failing: 'net.ipv4.tcp_fastopen=many',
  });

  test('a server is stopped outside its turns, and started afresh for each round', async () => {
    const starts = join(scratch(), 'starts');
    const note = `require('fs').appendFileSync(${JSON.stringify(starts)}, `;
    const watcher = serverSpec('response.end()', {
      prelude: `${note} 's'); process.on('SIGCONT', () => ${note} 'c'));`,
    });
    for (const seed of 'ab') await resultsOf(testbed, [watcher, specOf('stock')], { seed });
    expect(readFileSync(starts, 'utf8')).toMatch(/^(sc{3,}){2,}$/);
  });

  test('a slow service gets long turns, and one too slow for its duration gets whole trials', async () => {
    const slow = serverSpec('setTimeout(() => response.end(), 30)', { shape: { durationSeconds: 0.6 } });
    const slower = { ...slow, shape: { ...slow.shape, durationSeconds: 0.2 } };
    const [result] = await resultsOf(testbed, [slow, specOf('stock')]);
    // A busy machine may slow it until turns no longer fit.
    expect(result.method.turnSeconds ?? Infinity).toBeGreaterThan(0.24);
    expect(result.measurement.requestsPerSecond).toBeLessThan((1.2 * 8) / 0.029);
    expect((await resultsOf(testbed, [slower, slower]))[0].method).toEqual({
      kind: 'whole',
      reason: 'too few requests are answered in a short turn',
    });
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
