import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { start } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';
import { makeSanitized, SANITIZED, SANITIZER_ENV } from './sanitized';

export const LOAD = join(SANITIZED, 'tunelab-load');
export const NO_ERRORS = { connect: 0, read: 0, write: 0, timeout: 0, status: 0, body: 0 };
export const OK = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi';

const closers = [];

/** `describe`, with the generator built and each test's servers closed after it. */
export function describeLoad(title, body, needs = []) {
  describeWith(['linux', 'cc', 'make', ...needs], title, () => {
    beforeAll(() => makeSanitized('load'));
    afterEach(() => closers.splice(0).forEach((close) => close()));
    body();
  });
}

export const startLoad = (...args) =>
  start([LOAD, ...args.flat().map(String)], { env: SANITIZER_ENV, stdio: 'pipe' });

/** Runs with limits that a busy machine won't reach, unless `args` set their own. */
export async function measure(url, ...args) {
  const patient = ['-t1', '-c2', '-d500ms', '--timeout=30s', '--max-lag=30s', '--json'];
  const { status, stdout, stderr } = await startLoad(patient, ...args, url).done;
  if (status !== 0 && status !== 1) throw new Error(`tunelab-load ended with ${status}: ${stderr}`);
  return { status, stderr, ...JSON.parse(stdout) };
}

/** Starts the generator under --turns, and waits until it is ready. */
export async function startTurns(url, ...args) {
  const { child, done } = startLoad('-t1', '-c2', '--timeout=30s', '--max-lag=30s', '--turns', ...args, url);
  // After a failed assertion it would wait for its next turn, and keep the test run from ending.
  closers.push(() => child.stdin.destroy());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (command) => {
    child.stdin.write(`${command}\n`);
    return (await lines.next()).value;
  };
  expect((await lines.next()).value).toBe('ready');
  return {
    child,
    done,
    ask,
    async turn(times) {
      const [, answered, measured, elapsedUs, cpuUs, slowestUs, errors] = (await ask(`turn ${times}`))
        .split(' ')
        .map(Number);
      return { answered, measured, elapsedUs, cpuUs, slowestUs, errors };
    },
    end: async () => JSON.parse(await ask('end')),
  };
}

/** Gives the URL of `server`, which is closed after the test. */
export async function listen(server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket.setNoDelay());
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  });
  closers.push(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  await once(server.listen(0, host), 'listening');
  return `http://${net.isIPv6(host) ? `[${host}]` : host}:${server.address().port}/`;
}

/** Node's own HTTP server. Gives its URL. */
export const serveHttp = (handler, host?) => listen(http.createServer(handler), host);

/** Calls `answer(socket, count)` for the count-th bodiless request on each connection. */
export function serveBytes(answer) {
  const accept = (socket) => {
    let [pending, count] = ['', 0];
    socket.on('data', (bytes) => {
      const requests = (pending + bytes).split('\r\n\r\n');
      pending = requests.pop();
      requests.forEach(() => socket.writable && answer(socket, ++count));
    });
  };
  return listen(net.createServer(accept));
}

/** A URL that nothing listens on any more. */
export async function closedUrl() {
  const url = await serveBytes(() => {});
  closers.pop()();
  return url;
}

function hasUring() {
  const probe = '#include <liburing.h>\nint flag = IORING_SETUP_DEFER_TASKRUN;';
  return spawnSync('cc', ['-fsyntax-only', '-xc', '-'], { input: probe }).status === 0;
}

/** Repeats `body(engineFlag)` for each engine. */
export function describeEngines(title, body) {
  describeLoad(`${title}, on epoll`, () => body('--engine=epoll'));
  describeLoad(`${title}, on io_uring`, () => body('--engine=io_uring'), hasUring() ? [] : ['liburing-dev']);
}
