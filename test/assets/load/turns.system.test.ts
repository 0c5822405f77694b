import { gzipSync } from 'node:zlib';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../rigs/command';
import {
  closedUrl,
  describeEngines,
  describeLoad,
  listen,
  NO_ERRORS,
  OK,
  serveBytes,
  serveHttp,
  startLoad,
  startTurns,
} from './rig';

const cpuNanoseconds = (pid) =>
  readdirSync(`/proc/${pid}/task`).map(
    (task) => readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0],
  );

describeEngines('taking turns', (engine) => {
  it('reports a turn in steps, which add up and show when the server stalled', async () => {
    let served = 0;
    const url = await serveBytes((socket) => setTimeout(() => socket.write(OK), ++served === 1 ? 150 : 1));
    const load = await startTurns(url, engine, '-c1', '--step=100ms');
    const [, answered, , , , slowestUs, , ...steps] = (await load.ask('turn 400ms 0')).split(' ');
    const counts = steps.map((step) => step.split(':').map(Number));
    expect([counts.length, counts[0]]).toEqual([4, [0, 0, 0]]);
    expect(counts.reduce((total, [count]) => total + count, 0)).toBe(Number(answered));
    expect(counts.find(([count]) => count > 0).slice(1)).toEqual([Number(slowestUs), Number(slowestUs)]);
    await load.end();
  });

  it('counts a slow response as no silence while others come', async () => {
    let served = 0;
    const url = await serveBytes((socket) => setTimeout(() => socket.write(OK), ++served === 1 ? 800 : 1));
    const load = await startTurns(url, engine, '-t1', '-c2', '--step=1s');
    const [, slowestUs, silenceUs] = (await load.ask('turn 1s 0')).split(' ').at(-1).split(':').map(Number);
    expect(silenceUs).toBeGreaterThan(0);
    expect(silenceUs).toBeLessThan(slowestUs);
    await load.end();
  });

  it("keeps no idle connection in the way of a server that takes one at a time, as gunicorn's does", async () => {
    let queue = Promise.resolve();
    const server = createServer((socket) => {
      const isOver = new Promise((resolve) => socket.once('data', resolve).once('close', resolve));
      queue = queue.then(async () => {
        await isOver;
        await sleep(1);
        if (socket.writable) socket.end('HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
      });
    });
    const load = await startTurns(await listen(server), engine, '-c8', '--timeout=5s');
    for (let count = 0; count < 5; count++) {
      await load.turn('5ms 20ms');
      await load.ask('single 70ms');
    }
    expect((await load.end()).errors).toEqual(NO_ERRORS);
  });

  it('sends one request at a time in a single turn, and keeps its latencies apart', async () => {
    let [inFlight, most] = [0, 0];
    const url = await serveBytes((socket) => {
      most = Math.max(most, ++inFlight);
      setTimeout(() => inFlight-- && socket.write(OK), 2);
    });
    const load = await startTurns(url, engine, '-t2', '-c4');
    const answered = Number((await load.ask('single 100ms')).split(' ')[1]);
    expect(most).toBe(1);
    expect(await load.end()).toMatchObject({ requests: 0, single: { requests: answered } });
  });

  it('sends untimed requests first in a single turn, and a rare one with a tenth of the heaviest weight', async () => {
    const paths = [];
    const url = await serveHttp((request, response) => paths.push(request.url) && response.end());
    const load = await startTurns(url, engine, '--request=1000 GET /list', '--request=1 GET /rare');
    while (paths.length < 48) await load.ask('single 20ms');
    await load.end();
    expect(paths.slice(0, 4)).toEqual(['/rare', '/rare', '/list', '/list']);
    expect(paths.slice(4, 48).filter((path) => path === '/rare')).toHaveLength(4);
  });

  it("keeps each route's three worst latencies of the load that it only checks", async () => {
    const waits = [600, 200, 400];
    const url = await serveHttp((request, response) =>
      setTimeout(() => response.end(), request.url === '/pay' ? waits.shift() : 0),
    );
    const load = await startTurns(url, engine, '-c1', '--request=1 GET /pay', '--request=1 GET /list');
    load.child.stdin.write('check\n');
    while (waits.length > 0) await load.turn('50ms 0');
    const [{ untimedSlowestUs }] = (await load.end()).routes;
    expect(untimedSlowestUs.map((us, at) => us > [590_000, 390_000, 190_000][at])).toEqual([
      true,
      true,
      true,
    ]);
    expect(untimedSlowestUs).toEqual(untimedSlowestUs.toSorted((a, b) => b - a));
  });

  it.each([
    ['{"error":null,"id":7}', 'object'],
    ['{"errors": [], "failed": false, "failures": 0}', 'object'],
    ['{"id":7,"name":"cut just after the key","error":null}', 'object'],
    ['{"error":null,"status":"failed"}', 'error'],
    ['{"errors":{"rx":0,"tx":0}}', 'object'],
    ['{"error":{"code":500}}', 'error'],
    ['{"errors":["down"]}', 'error'],
    ['Internal error', 'error'],
    [`{"data":{"name":"${'a'.repeat(60)}"},"errors":[{"message":"down"}]}`, 'error'],
    [`{"data": {"name": "${'a'.repeat(60)}"}, "errors": []}`, 'object'],
    [`{"id":"${'a'.repeat(60)}","errorCount":0,"error":{"code":5}}`, 'error'],
    [`{"id": "${'a'.repeat(60)}", "error": "down"}`, 'error'],
    [`{"id":"${'a'.repeat(60)}","error":"","last":{"error":{},"errors":{"rx":0}}}`, 'object'],
    ['{"lines":[{"id":7},{"i', 'unfinished'],
    ['[{"id":7}', 'unfinished'],
    ['[\n  7\n]\n', 'list'],
  ])('takes %s for the kind "%s"', async (body, kind) => {
    const load = await startTurns(await serveHttp((_, response) => response.end(body)), engine);
    load.child.stdin.write('check\n');
    await load.turn('20ms 0');
    expect((await load.end()).bodies).toMatchObject([{ kind, ...(body[1] === '\n' && { indented: true }) }]);
  });

  it.each([
    ['br', 'compressed', '{}'],
    ['Identity', 'object', '{}'],
    ['gzip', 'compressed', gzipSync('{}')],
    ['gzip', 'empty', gzipSync('{}').subarray(0, 10)],
  ])('takes a body with Content-Encoding: %s for %s', async (encoding, kind, body) => {
    const url = await serveHttp((_, response) => response.setHeader('Content-Encoding', encoding).end(body));
    const load = await startTurns(url, engine);
    load.child.stdin.write('check\n');
    await load.turn('20ms 0');
    expect((await load.end()).bodies).toMatchObject([{ kind }]);
  });

  it('judges warm-ups only after `check`, and tells what the bodies were', async () => {
    const url = await serveHttp((_, response) => response.writeHead(503).end('{"error":"busy"}'));
    const load = await startTurns(url, engine);
    expect((await load.turn('100ms 0')).errors).toBe(0);
    load.child.stdin.write('check\n');
    const { answered, errors } = await load.turn('50ms 0');
    expect(errors).toBe(answered);
    expect(await load.end()).toMatchObject({
      statuses: { 503: answered },
      bodies: [{ kind: 'error', underBytes: 17 }],
    });
  });

  it('pauses with nothing in flight, uses no CPU, and keeps the pause out of the latency', async () => {
    let [received, served] = [0, 0];
    const url = await serveBytes((socket) => ++received && setTimeout(() => ++served && socket.write(OK), 5));
    const load = await startTurns(url, engine, '-t2', '-c4');
    const first = await load.turn('20ms 100ms');
    expect([received, served]).toEqual([first.answered, first.answered]);
    await until(
      'a pause with no use of CPU',
      async () => {
        const before = cpuNanoseconds(load.child.pid).join();
        await sleep(300);
        return cpuNanoseconds(load.child.pid).join() === before;
      },
      20,
    );
    expect(received).toBe(first.answered);
    const second = await load.turn('0 200ms');
    const result = await load.end();
    expect(result).toMatchObject({ turns: 2, durationSeconds: 0.3, errors: NO_ERRORS, reconnects: 0 });
    expect(result.requests + result.warmupRequests).toBe(served);
    expect(result.requestsPerSecond).toBeCloseTo((first.measured + second.measured) / 0.3, 2);
    expect(result.latencyUs.max).toBeLessThan(Math.max(first.elapsedUs, second.elapsedUs));
    expect(result.cpuSeconds).toBeGreaterThan(0);
    expect(result.cpuSeconds * 1e6).toBeLessThan(first.cpuUs + second.cpuUs);
  });

  it('reopens connections that the server closed during a pause, without an error', async () => {
    const sockets = new Set();
    const url = await serveHttp((request, response) => sockets.add(request.socket) && response.end('hi'));
    const load = await startTurns(url, engine, '--method=POST');
    await load.turn('100ms 0');
    const idle = [...sockets];
    idle.forEach((socket) => socket.end());
    await until('the close', () => idle.every((socket) => socket.writableFinished));
    while ((await load.turn('0 100ms')).answered === 0);
    expect(await load.end()).toMatchObject({ errors: NO_ERRORS, reconnects: idle.length });
  });
});

describeLoad('turns', () => {
  it('measure an exact share of an open loop and of a mix, whatever their length', async () => {
    const url = await serveHttp((request, response) =>
      response.writeHead(request.method === 'GET' ? 200 : 401).end(),
    );
    const load = await startTurns(
      url,
      '-R200',
      '--request=3 GET /a',
      '--request=1 POST /b',
      '--expect-status=201',
    );
    await load.turn('10ms 0');
    // Each turn is four intervals long, and so in step with both the schedule and the mix.
    for (let turn = 0; turn < 20; turn++) await load.turn('8ms 12ms');
    const { requests, routes, unexpectedStatuses } = await load.end();
    expect({ requests, unexpectedStatuses }).toEqual({ requests: 48, unexpectedStatuses: { 401: 12 } });
    expect(routes).toMatchObject([
      { name: 'GET /a', requests: 36, errors: NO_ERRORS },
      {
        name: 'POST /b',
        requests: 12,
        errors: { status: 12 },
        expectedStatus: 201,
        unexpectedStatuses: { 401: 12 },
      },
    ]);
  });

  it('keep a closed loop going until the measured requests are answered', async () => {
    // Each request is answered 5 ms after the next one arrives, or else after a second.
    let answerLast;
    const url = await serveBytes((socket) => {
      setTimeout(answerLast ?? (() => {}), 5);
      const alone = setTimeout(() => answerLast(), 1000);
      let isAnswered = false;
      answerLast = () => {
        clearTimeout(alone);
        if (!isAnswered) socket.write(OK);
        isAnswered = true;
      };
    });
    const load = await startTurns(url);
    let turn;
    do turn = await load.turn('1s 100ms');
    while (turn.measured < 2);
    const { latencyUs } = await load.end();
    expect(turn.slowestUs).toBeGreaterThan(990_000);
    expect(latencyUs.max).toBeLessThan(990_000);
  });

  it('send their backlog before they pause', async () => {
    const url = await serveBytes((socket) => setTimeout(() => socket.write(OK), 31));
    const load = await startTurns(url, '-R100', '-c1');
    expect((await load.turn('0 100ms')).answered).toBe(10);
    const result = await load.end();
    expect(result.openLoop.unsent).toBe(0);
    expect(result.latencyUs.max).toBeGreaterThan(200_000);
  });

  it('give a route that is slower than a turn its share of the rate', async () => {
    const url = await serveHttp(({ url }, response) =>
      setTimeout(() => response.end(), url === '/slow' ? 600 : 0),
    );
    const load = await startTurns(url, '-R20', '-c10', '--request=1 GET /fast', '--request=1 GET /slow');
    await load.turn('0 500ms');
    const { requestsPerSecond, routes } = await load.end();
    expect(requestsPerSecond).toBeGreaterThan(0);
    expect(routes.map((route) => route.requestsPerSecond)).toEqual(Array(2).fill(requestsPerSecond / 2));
  });

  it('give up on a response at the timeout', async () => {
    const load = await startTurns(await serveBytes(() => {}), '--timeout=300ms', '-R100');
    expect(await load.turn('0 20ms')).toMatchObject({ answered: 0, errors: 2 });
    expect((await load.end()).errors.timeout).toBe(2);
  });

  it('end with a report on a signal, and never begin without a server', async () => {
    const load = await startTurns(await serveBytes((socket) => socket.write(OK)));
    await load.turn('0 10ms');
    await until('the wait for a command', () =>
      /pipe|unix/.test(readFileSync(`/proc/${load.child.pid}/wchan`, 'utf8')),
    );
    load.child.kill('SIGTERM');
    expect((await load.done).stderr).toContain('interrupted');
    const { stdout } = await startLoad('--turns', await closedUrl()).done;
    expect(JSON.parse(stdout)).toMatchObject({ valid: false, turns: 0 });
  });
});
