import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { scratchFolders, start } from '../../rigs/command';
import { closedUrl, describeLoad, LOAD, measure, serveHttp, startLoad } from './rig';
import { makeSanitized, SANITIZED, SANITIZER_ENV } from './sanitized';

const scratch = scratchFolders();

async function recordingServer() {
  const seen = [];
  const url = await serveHttp(async (request, response) => {
    const { method, url: path, headers } = request;
    seen.push({ method, path, headers, body: await buffer(request) });
    response.writeHead(method === 'POST' ? 201 : 200).end(path);
  });
  return { url, seen };
}

describeLoad("tunelab-load's flags", () => {
  it("takes twrk's command and prints its report", async () => {
    const { url, seen } = await recordingServer();
    const flags = ['--latency', '--pin-cpus', '-t', 2, '-c', 4, '-D', 0, '-d', 1, '--timeout', '30s'];
    const { status, stdout } = await startLoad(flags, '-H', 'Host: server.tfb', `${url}json?a=1#top`).done;
    expect(status).toBe(0);
    expect(seen[0]).toMatchObject({ method: 'GET', path: '/json?a=1', headers: { host: 'server.tfb' } });
    expect(stdout).toMatch(
      /^Running 1s test @ .*\n {2}2 threads and 4 connections\n {2}Thread Stats +Avg +Stdev +Max +Min/,
    );
    expect(stdout).toMatch(/^ +99\.99% +[\d.]+(us|ms|s)$/m);
    expect(stdout).toContain(`  ${seen.length} requests in 1.00s`);
  });

  it('mixes requests in exact proportion, each with its own flags', async () => {
    const { url, seen } = await recordingServer();
    const file = join(scratch(), 'body');
    const body = Buffer.from('\ufeffa\r\n\0é');
    writeFileSync(file, body);
    const result = await measure(
      url,
      ['-H', 'X-Kind: shared'],
      ['--request', '3 GET /a', '--expect-body', '/a'],
      ['--request', '1 POST /b', '-H', 'x-kind: own', '--body-file', file, '--expect-status', 201],
    );
    expect(result.status).toBe(0);
    const posts = seen.filter(({ method }) => method === 'POST');
    expect(Math.abs(posts.length - seen.length / 4)).toBeLessThan(1);
    expect(posts[0]).toMatchObject({ path: '/b', body, headers: { 'x-kind': 'own' } });
    expect(seen.find(({ path }) => path === '/a').headers['x-kind']).toBe('shared');
  });

  it.each([
    ['/\r\n', 'ends in a line break'],
    ['\ufeff/', 'byte order mark'],
  ])('points at what an editor added to the expected body %j', async (text, hint) => {
    const file = join(scratch(), 'expected');
    writeFileSync(file, text);
    const result = await measure((await recordingServer()).url, '--expect-body-file', file);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(hint) });
  });

  it('uses epoll where io_uring is denied, unless told not to', async () => {
    makeSanitized('burden');
    const { url } = await recordingServer();
    const confined = (...flags) =>
      start([join(SANITIZED, 'tunelab-confine'), LOAD, '-d200ms', ...flags, url], { env: SANITIZER_ENV })
        .done;
    expect((await confined()).stdout).toContain('Engine: epoll');
    expect(await confined('--engine=io_uring')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('use --engine epoll'),
    });
  });

  it('expects no body after HEAD', async () => {
    const url = await serveHttp((_, response) => response.writeHead(200, { 'Content-Length': 9 }).end());
    expect(await measure(url, '--method=HEAD')).toMatchObject({ status: 0 });
  });

  it.each([
    [['-s', 'post.lua'], 'use wrk'],
    [['-c', '0'], "-c takes a whole number from 1 to 1000000, not '0'"],
    [['-t4', '-c2'], 'raise -c or lower -t'],
    [['-d', '10 years'], "not '10 years'"],
    [['-R', 'nan'], "not 'nan'"],
    [['--arrivals=poisson'], 'add -R'],
    [['--churn', '--pipeline=2'], 'cannot take --pipeline'],
    [['-H', 'A: 1\r\nB: 2'], 'one line'],
    [['--method=get'], 'capitals'],
    [['--request', 'GET /'], 'a weight, a method and a path'],
    [['--body=abc', '-H', 'Content-Length: 9'], 'leave that header out'],
    [['--body-file', '/'], 'Is a directory'],
    [['--start-at', '5'], 'within an hour of now'],
    [['--engine=kqueue'], "not 'kqueue'"],
    [['--quick'], 'unknown flag --quick'],
  ])('refuses %j', async (flags, reason) => {
    const result = await startLoad(flags, await closedUrl()).done;
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
  });

  it.each([
    [(url) => url.replace('http://', ''), 'not an http URL'],
    [(url) => `${url}a b`, 'percent-encode'],
    [(url) => url.replace('//', '//me:secret@'), 'Authorization'],
  ])('refuses a URL that it cannot use (%#)', async (spoil, reason) => {
    const result = await startLoad(spoil(await closedUrl())).done;
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  });
});
