// TLS and HTTP/2, against nginx and Node.
import { readFileSync, writeFileSync } from 'node:fs';
import http2 from 'node:http2';
import https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolders, start, until } from '../../rigs/command';
import { selfSigned } from './certificate';
import { closedUrl, describeLoad, listen, measure, NO_ERRORS, OK, serveHttp, startTurns } from './rig';

const scratch = scratchFolders();
const secured = (url) => url.replace('http', 'https');
const serveStreams = (onStream) =>
  listen(
    http2.createServer().on('stream', (stream, headers) =>
      onStream(
        stream.on('error', () => {}),
        headers,
      ),
    ),
  );

/** Ends each connection after 50 requests. `stop` gives the access log. */
async function startNginx(listenFlags) {
  const folder = scratch();
  const { port } = new URL(await closedUrl());
  selfSigned(folder);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path t;`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid pid; events {}
    http { ${temporary.join(' ')} log_format routes '$request_method $uri $status'; access_log log routes;
      keepalive_requests 50; ssl_certificate cert.pem; ssl_certificate_key key.pem;
      server { listen 127.0.0.1:${port} ${listenFlags}; location /gone { return 410; } location / { return 200 hi; } } }`,
  );
  const { child, done } = start(['nginx', '-e', 'stderr', '-p', folder, '-c', 'nginx.conf'], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  await until(
    'nginx',
    () =>
      new Promise((resolve) => {
        const socket = connect(Number(port), '127.0.0.1', () => resolve(socket.end())).on('error', () =>
          resolve(false),
        );
      }),
  );
  const stop = async () => {
    child.kill('SIGQUIT');
    await done;
    return readFileSync(join(folder, 'log'), 'utf8').trim().split('\n');
  };
  return { url: `${listenFlags.includes('ssl') ? 'https' : 'http'}://127.0.0.1:${port}/`, stop };
}

describeLoad(
  "the counts of each route equal nginx's log, through its closes and GOAWAYs",
  () => {
    const MIX = [
      '--request=5 GET /a',
      '--expect-body=hi',
      '--request=2 POST /b',
      '--body=x',
      '--request=1 GET /gone',
    ];
    it.each([
      ['ssl', []],
      ['ssl', ['--engine=epoll', '--pipeline=4']],
      ['ssl http2', ['--http2', '--pipeline=8']],
      ['ssl http2', ['--http2', '--engine=epoll', '--pipeline=4', '-R3000']],
      ['http2', ['--http2', '--pipeline=8', '-t2']],
    ])('with "listen %s" and %j', async (listenFlags, flags) => {
      const nginx = await startNginx(listenFlags);
      let result, log;
      try {
        const load = await startTurns(nginx.url, flags, MIX);
        for (let answered = 0; answered < 600;) answered += (await load.turn('0 40ms')).answered;
        result = await load.end();
      } finally {
        log = await nginx.stop();
      }
      const logged = (line) => log.filter((each) => each === line).length;
      expect(result.routes.map(({ requests }) => requests)).toEqual(
        ['GET /a 200', 'POST /b 200', 'GET /gone 410'].map(logged),
      );
      expect(result).toMatchObject({
        requests: log.length,
        errors: { ...NO_ERRORS, status: logged('GET /gone 410') },
      });
      expect(result.reconnects).toBeGreaterThan(5);
    });
  },
  ['nginx', 'openssl'],
);

describeLoad(
  'TLS and HTTP/2',
  () => {
    it.each([[[]], [['--http2']]])("tell a body's first byte from its last, with %j", async (flags) => {
      const server = http2.createSecureServer(
        { ...selfSigned(scratch()), allowHTTP1: true },
        (request, response) => {
          response.writeHead(200).write(request.url === '/streamed' ? 'first' : '');
          setTimeout(() => response.end('last'), 400);
        },
      );
      const mix = ['--request', '1 GET /streamed', '--request', '1 GET /whole'];
      const { routes } = await measure(secured(await listen(server)), flags, mix, '-d2s');
      const [streamed, whole] = routes.map(({ firstByteUs, latencyUs }) => latencyUs.mean - firstByteUs);
      expect(streamed).toBeGreaterThan(200_000);
      expect(whole).toBeLessThan(streamed / 2);
    });

    it.each([
      [[], { ciphers: 'TLS_AES_128_GCM_SHA256' }],
      [['--http2', '--pipeline=3'], { ciphers: 'TLS_AES_256_GCM_SHA384' }],
      [['--churn', '--engine=epoll'], { ciphers: 'TLS_CHACHA20_POLY1305_SHA256' }],
      [['--http2'], { maxVersion: 'TLSv1.2' }],
    ])('carry large bodies both ways with %j and %j', async (flags, offer) => {
      const folder = scratch();
      const [file, body] = [join(folder, 'body'), '0123456789'.repeat(30_000)];
      writeFileSync(file, body);
      const names = new Set();
      const server = http2.createSecureServer(
        { ...selfSigned(folder), ...offer, allowHTTP1: true },
        (request, response) => {
          names.add(request.socket.servername);
          request.pipe(response);
        },
      );
      const echo = [
        '--method=PUT',
        '--body-file',
        file,
        '--expect-body-file',
        file,
        '-H',
        'Host: shop.test:443',
      ];
      const result = await measure(secured(await listen(server)), flags, echo, '-R20', '-d100ms');
      expect(result.errors).toEqual(NO_ERRORS);
      expect(result.requests).toBe(2);
      expect([...names]).toEqual(['shop.test']);
    });

    it("follow a server that changes its keys, and asks for the client's to change", async () => {
      const [cwd, url] = [scratch(), await closedUrl()];
      selfSigned(cwd);
      const flags = `-accept ${new URL(url).host} -cert cert.pem -key key.pem -msg -record_padding 512`;
      const server = start(['stdbuf', '-oL', 'openssl', 's_server', ...flags.split(' ')], {
        cwd,
        stdio: 'pipe',
      });
      const printed = (pattern, times) =>
        until(pattern, () => server.output.stdout.match(new RegExp(pattern, 'g'))?.length >= times);
      try {
        await printed('ACCEPT', 1);
        const measuring = measure(secured(url), '-c1', '-R2', '-d1s');
        for (const request of [1, 2]) {
          await printed('GET / ', request);
          // s_server takes this line as the order to update both sides' keys.
          server.child.stdin.write('K\n');
          await printed('>>>.*KeyUpdate', request);
          server.child.stdin.write(OK);
        }
        expect(await measuring).toMatchObject({ requests: 2, errors: NO_ERRORS, reconnects: 0 });
        await printed('<<<.*KeyUpdate', 1);
      } finally {
        server.child.kill();
      }
    });

    it('time each stream apart, and check each body', async () => {
      const url = await serveStreams((stream, { ':path': path }) =>
        setTimeout(
          () => (stream.respond(), stream.end(path === '/short' ? 'h' : 'hi')),
          path === '/slow' ? 400 : 0,
        ),
      );
      const mix = [
        '--expect-body=hi',
        '--request=1 GET /slow',
        '--request=1 GET /fast',
        '--request=1 GET /short',
      ];
      const { routes } = await measure(url, '--http2', '-c1', '--pipeline=3', '-d200ms', mix);
      const [slow, fast, short] = routes;
      expect(slow.latencyUs.p50).toBeGreaterThan(390_000);
      expect(fast.latencyUs.p50).toBeLessThan(slow.latencyUs.p50);
      expect(routes.map(({ errors }) => errors.body)).toEqual([0, 0, short.requests]);
    });

    it('tell a compressed stream from the others', async () => {
      const url = await serveStreams((stream, { ':path': path }) => {
        stream.respond(path === '/packed' ? { 'content-encoding': 'zstd' } : {});
        stream.end('hi');
      });
      const mix = ['--request=1 GET /packed', '--request=1 GET /plain'];
      const { routes } = await measure(url, '--http2', '-c1', '--pipeline=4', '-d100ms', mix);
      expect(routes.map(({ bodies }) => bodies.map(({ kind }) => kind))).toEqual([['compressed'], ['text']]);
    });

    it('repeat a refused stream, and count a reset one against its route', async () => {
      let refusals = 3;
      const url = await serveStreams(async (stream, { ':path': path }) => {
        if (path === '/reset') return stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR);
        if (refusals-- > 0) return stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
        stream.respond({ ':status': (await text(stream)) === 'x' ? 200 : 400 }, { endStream: true });
      });
      const mix = ['--request=1 POST /ok', '--body=x', '--request=1 GET /reset'];
      const { routes, resent } = await measure(
        url,
        '--http2',
        '-c1',
        '--pipeline=20',
        '-R100',
        '-d200ms',
        mix,
      );
      expect(resent).toBe(3);
      expect(routes).toMatchObject([
        { requests: 10, errors: NO_ERRORS },
        { requests: 0, errors: { read: 10 } },
      ]);
    });

    it('say when the server speaks something else', async () => {
      const plain = await serveHttp((_, response) => response.end());
      const http1 = secured(await listen(https.createServer(selfSigned(scratch()))));
      const problem = async (...args) => (await measure(args[0], '-d100ms', args.slice(1))).problems[0];
      expect(await problem(secured(plain))).toContain('try http://');
      expect(await problem(plain, '--http2')).toContain('not valid HTTP/2');
      expect(await problem(http1, '--http2')).toMatch(/no application protocol|does not offer HTTP\/2/);
      const mutual = https.createServer({ ...selfSigned(scratch()), requestCert: true });
      expect(await problem(secured(await listen(mutual)))).toContain('certificate required');
    });
  },
  ['openssl'],
);
