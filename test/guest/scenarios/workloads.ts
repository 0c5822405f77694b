import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../lib/common/paths';
import { openResults } from '../../../lib/experiment';
import { scratchFolders } from '../../rigs/command';
import { attempt, HELLO, sh, succeed } from '../lab';

export function workloads() {
  const scratch = scratchFolders();

  // Stage 1 is where the turns left the guest, so no run reboots it.
  function flagsFor(server) {
    const file = join(scratch(), 'tunelab.yaml');
    const requests = [{ path: '/json', expect: { body: HELLO } }];
    writeFileSync(file, JSON.stringify({ server, requests, timeout: 60 }));
    return ['1', '--server', file, ...'--rounds 1 --duration 2 --connections 4 --out'.split(' '), scratch()];
  }

  beforeAll(() => sh(readFileSync(join(__dirname, 'make-image.sh'), 'utf8')));

  test('a container image is measured, on its own port', async () => {
    const { valid, arms, dir } = await succeed('run', ...flagsFor({ image: 'hello:1', port: 9000 }));
    expect(valid).toBe(true);
    expect(openResults(dir).trials[0].result.image).toMatch(/^sha256:\w{64}$/);
    expect(arms[0].levels.throughput.value).toBeGreaterThan(0);
  });

  test("an image's crash shows its log, and its variables arrive as text", async () => {
    const NOTE = `it's "a b" $(exit 1)`;
    const server = { image: 'hello:1', env: { NOTE }, start: 'echo "got $NOTE"; exit 3' };
    const { status, stdout } = await attempt('run', ...flagsFor(server));
    expect(status).toBe(1);
    expect(stdout).toContain(`got ${NOTE}`);
  });

  test('a tag that has moved in its registry is pulled again', async () => {
    await sh(`cat >registry.py <<'END'\n${readFileSync(join(__dirname, 'registry.py'), 'utf8')}END`);
    await sh('systemd-run --same-dir --unit registry python3 registry.py');
    const server = { image: 'localhost:5000/hello:latest', start: 'echo "is release $RELEASE"; exit 3' };
    for (const release of ['one', 'two']) {
      await sh(`echo -n ${release} >release`);
      expect((await attempt('run', ...flagsFor(server))).stdout).toContain(`is release ${release}`);
    }
    await sh('systemctl stop registry');
  });

  test('a folder is built on the host and measured', async () => {
    const server = {
      folder: packagePath('bench/floor'),
      build: 'cc -o floor floor.c',
      start: './floor "$PORT"',
    };
    expect((await succeed('run', ...flagsFor(server))).valid).toBe(true);
  });
}
