import { writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolders } from '../../rigs/command';
import { closedUrl, describeLoad, listen, measure, NO_ERRORS, startLoad } from './rig';

const scratch = scratchFolders();

function fileOf(content) {
  const file = join(scratch(), 'file');
  writeFileSync(file, content);
  return file;
}

describeLoad('requests that vary, and headers from a file', () => {
  it.each([
    ['HTTP/1.1', http, []],
    ['HTTP/2', http2, ['--http2']],
  ])('are sent over %s', async (_, library, flags) => {
    const seen = [];
    const server = library.createServer(async (request, response) => {
      seen.push({ path: request.url, token: request.headers['x-token'], ...JSON.parse(await text(request)) });
      response.end();
    });
    const variables = [
      'n=sequence:2:3',
      'r=random:-1:1',
      'u=uuid',
      `c=choice:${fileOf('\ufeffa\r\nbcd\r\n')}`,
    ];
    const result = await measure(
      await listen(server),
      [
        ...flags,
        '-t2',
        '--pipeline=50',
        '--seed=1',
        '-R500',
        '-d200ms',
        ...variables.map((each) => `--variable=${each}`),
      ],
      ['-H', `@${fileOf('X-Token: hunter2\r\n\r\n')}`, '--request=1 POST /{{c}}/{{r}}'],
      '--body={"n":{{n}},"id":"{{u}}","kept":"{{other}}"}',
    );
    expect(result).toMatchObject({ requests: 100, errors: NO_ERRORS });
    expect(JSON.stringify(result)).not.toContain('hunter2');
    const distinct = (key) => [...new Set(seen.map((request) => request[key]))];
    expect(distinct('path').sort()).toEqual(['/a/-1', '/a/0', '/a/1', '/bcd/-1', '/bcd/0', '/bcd/1']);
    expect(distinct('n').sort((a, b) => a - b)).toEqual(seen.map((__, index) => 2 + 3 * index));
    expect(distinct('id')).toEqual(
      seen.map(() => expect.stringMatching(/^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$/)),
    );
    expect([distinct('kept'), distinct('token')]).toEqual([['{{other}}'], ['hunter2']]);
  });

  it.each([
    [() => ['--variable=a=random:5:1'], "not '1'"],
    [() => ['--variable=a=dice'], 'random:FROM:TO'],
    [() => ['--variable=a=uuid', '--variable=a=uuid'], 'repeats a name'],
    [() => [`--variable=a=choice:${fileOf('')}`], 'found nothing'],
    [() => [`--variable=a=choice:${fileOf('a b')}`, '--request=1 GET /{{a}}'], 'percent-encode'],
    [() => ['-H', `@${fileOf(Buffer.from('A: hunter2', 'utf16le'))}`], 'save it as UTF-8'],
    [() => ['-H', `@${fileOf('A: b\nBearer hunter2')}`], 'line 2 of'],
  ])('are refused when wrong, without quoting a secret (%#)', async (flags, reason) => {
    const { status, stderr } = await startLoad(flags(), await closedUrl()).done;
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(reason) });
    expect(stderr).not.toContain('hunter2');
  });
});
