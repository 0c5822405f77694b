// AwsHost against the real relay script, with SSM in memory and the bucket in a folder.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AwsHost } from '../../../lib/labs/aws/host';
import { runProcess } from '../../../lib/labs/run-process';
import { BUCKET, labInMemory } from '../../rigs/aws/in-memory';
import { asAgent } from '../../rigs/aws/real-machines';
import { scratchFolders } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';

const FOLDER_AWS = '#!/bin/bash\ncp "${6/s3:\\//$TUNELAB_ROOT}" "${7/s3:\\//$TUNELAB_ROOT}"\n';

describeWith(['linux'], 'a host through SSM', () => {
  const newFolder = scratchFolders();
  let lab, host, root;
  const inBucket = (key) => join(root, BUCKET, key);

  beforeEach(() => {
    [lab, root] = [labInMemory(), newFolder()];
    for (const box of ['inbox', 'outbox']) mkdirSync(inBucket(box), { recursive: true });
    writeFileSync(join(root, 'aws'), FOLDER_AWS, { mode: 0o755 });
    Object.assign(lab.services.s3, {
      PutObject: ({ Key, Body }) => writeFileSync(inBucket(Key), Body),
      GetObject: ({ Key }) => ({ Body: { transformToByteArray: () => readFileSync(inBucket(Key)) } }),
      DeleteObject: ({ Key }) => rmSync(inBucket(Key)),
    });
    const variables = [`PATH=${root}:/usr/bin:/bin`, `TUNELAB_ROOT=${root}`];
    lab.server.machine.execute = (script, signal) => runProcess(asAgent(script, variables), { signal });
    const link = { ssm: lab.aws.ssm, store: lab.store, region: 'us-east-2', deadline: () => new Date(2e12) };
    host = new AwsHost(link, lab.recorded[0]);
  });

  it('gets each word as it was given, with no use of the bucket', async () => {
    const words = ['', "it's", '$(id) `id` *', '{{ssm:secret}}', 'two\nlines\n', '-n', 'é🔥'];
    const result = await host.run(['printf', '[%s]', ...words]);
    expect(result).toEqual({ exitCode: 0, stdout: words.map((word) => `[${word}]`).join(''), stderr: '' });
    expect(lab.callsOf('GetObject')).toEqual([]);
  });

  it('gives any exit status, even the one with which SSM would reboot', async () => {
    expect(await host.run(['sh', '-c', 'echo no >&2; exit 194'])).toEqual({
      exitCode: 194,
      stdout: '',
      stderr: 'no\n',
    });
    expect(await host.run(['no-such-program'])).toMatchObject({ exitCode: 127 });
    expect([...lab.services.ssm.invocations.values()].map(({ ResponseCode }) => ResponseCode)).toEqual([
      0, 0,
    ]);
  });

  it.each([16_000, 16_001, 300_000])('gives all %i bytes of output', async (size) => {
    expect((await host.run(['head', '-c', String(size), '/dev/zero'])).stdout).toHaveLength(size);
  });

  it('takes files there and back in one command, and leaves the bucket clean', async () => {
    const [first, second] = [randomBytes(70_000), Buffer.from('\0\n')];
    await host.put('a b/-c/first', first);
    await host.put('empty', '');
    await host.put('-second', second);
    await host.run(['sh', '-c', 'cat "a b/-c/first" empty ./-second >all'], { produces: ['missing', 'all'] });

    expect((await host.get('all')).equals(Buffer.concat([first, second]))).toBe(true);
    await expect(host.get('missing')).rejects.toThrow('Cannot read missing on the server');
    expect(lab.callsOf('SendCommand')).toHaveLength(1);
    expect(readdirSync(dirname(inBucket('inbox')), { recursive: true }).sort()).toEqual(['inbox', 'outbox']);
  });

  it('never gives a stale copy of a file', async () => {
    await host.run(['sh', '-c', 'echo old >file'], { produces: ['file'] });
    await host.put('file', 'new');
    expect(String(await host.get('file'))).toBe('new');
  });

  it('says why a transfer failed, runs nothing, and keeps the files for the next command', async () => {
    writeFileSync(join(root, 'aws'), '#!/bin/sh\necho Forbidden >&2; exit 1\n');
    await host.put('file', 'kept');
    await expect(host.run(['touch', 'ran'])).rejects.toThrow(/gave no reply.*Forbidden/);
    writeFileSync(join(root, 'aws'), FOLDER_AWS);
    expect((await host.run(['ls'])).stdout).toBe('file\n');
  });

  it('ends a command that overruns, and refuses one that is too long for SSM', async () => {
    await expect(host.run(['sleep', '60'], { timeoutSeconds: 1 })).rejects.toThrow(
      'did not finish within 5 s',
    );
    await expect(host.run(['echo', 'x'.repeat(33_000)])).rejects.toThrow('Put it in a file');
    expect((await host.run(['echo', 'x'.repeat(31_000)])).exitCode).toBe(0);
  });

  it('does not repeat a command that the agent takes up again after a reboot', async () => {
    await host.run(['sh', '-c', 'echo once >>runs']);
    const [{ script }] = lab.services.ssm.invocations.values();
    expect((await lab.server.machine.execute(script)).stderr).toContain('not run again');
    expect(String(await host.get('runs'))).toBe('once\n');
  });

  it("refreshes the guard's copy of the deadline", async () => {
    await host.run(['true']);
    expect(readFileSync(join(root, 'var/lib/tunelab/deadline'), 'utf8')).toBe('2000000000\n');
  });
});
