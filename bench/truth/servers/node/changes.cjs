// One service, with the change that $CHANGE names. Each request computes for a while, then answers.
const { existsSync, openSync, readFileSync, unlinkSync, writeFileSync, writeSync } = require('node:fs');
const http = require('node:http');
const { Worker } = require('node:worker_threads');
const { gzipSync } = require('node:zlib');

const {
  CHANGE,
  DATA,
  PORT,
  PRICES_PORT,
  STALL_MS = 750,
  STALL_EVERY_MS = 5000,
  REQUESTS_PER_CONNECTION = 0,
  MOST_CONNECTIONS = Infinity,
  POOL,
} = process.env;
const ITEMS = JSON.stringify(Array.from({ length: 30 }, (_, id) => ({ id, name: `item ${id}` })));
const CATALOGUE = ITEMS.repeat(20);

function work(steps) {
  let x = 1;
  for (let i = 0; i < steps; i++) x = (Math.imul(x, 1103515245) + 12345) | 0;
  return x;
}

const page = (total) => `{"total":${total},"items":${ITEMS}}`;
const plain = (request, response) => response.end(page(work(50_000)));

function rebuildIndex() {
  const until = process.cpuUsage().user + STALL_MS * 1000;
  while (process.cpuUsage().user < until) work(20_000);
}

/** Each search waits for as long as `waitMs` says of its number, and the far slower /pay for 500 ms. */
function searching(waitMs) {
  let searches = 0;
  return (request, response) =>
    setTimeout(() => plain(request, response), request.url === '/pay' ? 500 : waitMs(++searches));
}

/** Answers one waiting request in each turn of the event loop. `shed` answers those beyond the eighth. */
function queued(take, shed) {
  const waiting = [];
  const drain = () => {
    take(waiting).end(page(work(200_000)));
    if (waiting.length > 0) setImmediate(drain);
  };
  return (request, response) => {
    if (shed && waiting.length >= 8) shed(response);
    else if (waiting.push(response) === 1) setImmediate(drain);
  };
}
const oldest = (waiting) => waiting.shift();

function compressed(level) {
  return (request, response) =>
    response.setHeader('Content-Encoding', 'gzip').end(gzipSync(CATALOGUE, { level }));
}

const shop = (list, checkout) => (request, response) =>
  response.end(page(work(request.url === '/checkout' ? checkout : list)));

const reporting = (waitMs) => (request, response) =>
  request.url === '/report' ? setTimeout(plain, waitMs(), request, response) : plain(request, response);

const POINTS = Array.from({ length: 200 }, (_, time) => [time, time % 10]);
const chart = (indent) => (request, response) =>
  response.end(JSON.stringify({ data: { chart: { series: [{ points: POINTS }] } } }, null, indent));

const graph = (failing) => (request, response) =>
  response.end(
    `{"data":${page(work(50_000))}${Math.random() < failing ? ',"errors":[{"path":["price"]}]' : ''}}`,
  );

const queried = (request, response) => setTimeout(plain, 6, request, response);

/** A fifth of the builds that it tells of have failed. */
function build(arrange) {
  let id = 0;
  return (request, response) => {
    const status = ++id % 5 ? 'passed' : 'failed';
    const fields = { id: id % 10, status, commit: 'c'.repeat(40), seconds: work(50_000) };
    response.end(JSON.stringify(arrange(fields)));
  };
}

function retrying(inTwoHundred) {
  let requests = 0;
  return (request, response) =>
    ++requests % 200 < inTwoHundred ? setTimeout(plain, 70, request, response) : plain(request, response);
}

/** Lists the first thousand of every fiftieth sign-up. */
function signUps(steps) {
  const winners = [];
  let count = 0;
  return ({ url }, response) => {
    if (url === '/winners') return response.end(JSON.stringify(winners));
    if (++count % 50 === 0 && winners.length < 1000) winners.push(`user-${count}@example.com`);
    response.end(page(work(steps)));
  };
}

function cache(stepsForMiss) {
  const totals = new Map();
  return ({ url }, response) => {
    if (!totals.has(url)) totals.set(url, work(stepsForMiss));
    response.end(page(totals.get(url)));
  };
}

/** One request in 30,000 exports for 300 ms. With `locksAll`, all others wait for it. */
function exporting(locksAll) {
  let requests = 0;
  let lock = Promise.resolve();
  return (request, response) => {
    const wait = ++requests % 30_000 === 0 ? new Promise((done) => setTimeout(done, 300)) : lock;
    if (locksAll) lock = wait;
    wait.then(() => plain(request, response));
  };
}

/** Adds 2 kB to a journal for each request, and starts it over at that size. */
function journalling(mostBytes) {
  const [journal, entry] = [openSync(`${DATA}/journal`, 'w'), Buffer.alloc(2048, 1)];
  let end = 0;
  return (request, response) => {
    end = (end + writeSync(journal, entry, 0, entry.length, end)) % mostBytes;
    response.end(page(work(600_000)));
  };
}

const CHANGES = {
  plain: () => plain,
  fifo: () => queued(oldest),
  lifo: () => queued((waiting) => waiting.pop()),
  shedder: () => queued(oldest, (response) => response.writeHead(503).end()),
  'quiet-shedder': () => queued(oldest, (response) => response.end('{"error":"busy"}')),
  uncached: () => (request, response) => response.end(page(work(300_000))),
  // Cheaper than `cached` until that is more than half full.
  'lean-uncached': () => (request, response) => response.end(page(work(140_000))),
  compressed: () => compressed(6),
  uncompressed: () => compressed(0),
  'plain-catalogue': () => (request, response) => response.end(CATALOGUE),
  'packed-catalogue'() {
    const packed = gzipSync(CATALOGUE);
    return (request, response) => response.setHeader('Content-Encoding', 'gzip').end(packed);
  },
  // It took the bytes before the stream was closed, and so sends only the header.
  'empty-gzip'() {
    const header = gzipSync(CATALOGUE).subarray(0, 10);
    return (request, response) => response.setHeader('Content-Encoding', 'gzip').end(header);
  },
  'quick-checkout': () => shop(160_000, 500_000),
  'slow-checkout': () => shop(110_000, 1_500_000),

  'large-page'() {
    const body = Buffer.alloc(100_000, 'a');
    return (request, response) => response.end(body);
  },

  // Far cheaper than `uncached`, but 3 requests in 200 wait for a retry.
  retrying: () => retrying(3),
  // Too few for p99.
  'rare-retries': () => retrying(1),

  // A synchronous flush takes no CPU time, and holds up every request.
  flushing() {
    const never = new Int32Array(new SharedArrayBuffer(4));
    let requests = 0;
    return (request, response) => {
      if (++requests % 200 === 0) Atomics.wait(never, 0, 0, 4);
      plain(request, response);
    };
  },

  cached: () => cache(300_000),
  // A miss costs more than `uncached`, so this looks like a loss for its first seconds.
  'dear-misses': () => cache(370_000),

  // Dearer than `plain` for about ten seconds, while it builds an index in the background.
  indexing() {
    let left = 800;
    const build = () => {
      work(500_000);
      if (--left > 0) setTimeout(build, 10);
    };
    build();
    return (request, response) => response.end(page(work(left > 0 ? 50_000 : 10_000)));
  },

  timer() {
    setInterval(rebuildIndex, STALL_EVERY_MS);
    return plain;
  },

  // It costs next to nothing under full load, and a whole CPU under any other.
  polling() {
    const poll = () => setImmediate(poll);
    poll();
    return plain;
  },

  leak() {
    const kept = [];
    return (request, response) => {
      kept.push(Buffer.alloc(4096, 1));
      plain(request, response);
    };
  },

  // Its trace is in memory, but in no process's resident set.
  'memory-file'() {
    const path = `/dev/shm/trace-${process.pid}-${PORT}`;
    const trace = openSync(path, 'w');
    unlinkSync(path);
    let requests = 0;
    return (request, response) => {
      if (++requests % 100 === 0) writeSync(trace, CATALOGUE);
      plain(request, response);
    };
  },

  // Every 13 s a backup holds 150 MB for a moment.
  'memory-peaks'() {
    const backUp = 'const file = Buffer.alloc(15e7, 1); setTimeout(() => file.length, 1500)';
    setInterval(() => new Worker(backUp, { eval: true }), 13_000);
    return plain;
  },

  'slow-sign-ups': () => signUps(5_000_000),
  'quick-sign-ups': () => signUps(50_000),

  'buffer-for-each'() {
    return (request, response) => {
      request.socket.buffer ??= Buffer.alloc(1e6, 1);
      plain(request, response);
    };
  },

  'unclosed-files'() {
    let requests = 0;
    return (request, response) => {
      if (++requests % 2000 === 0) openSync(__filename);
      plain(request, response);
    };
  },

  'spool-files'() {
    let requests = 0;
    return (request, response) => {
      if (++requests % 500 === 0) writeFileSync(`/tmp/export-${requests}.csv`, ITEMS);
      plain(request, response);
    };
  },

  // One answer in ten outgrows its buffer.
  'cut-answers'() {
    let requests = 0;
    return (request, response) =>
      response.end(page(work(50_000)).slice(0, ++requests % 10 ? undefined : 500));
  },

  // As GraphQL does, it reports a failed field after the data, with status 200.
  graph: () => graph(0),
  'partial-graph': () => graph(0.25),

  // A third of its answers end with an error, with status 200 and at about the same length.
  'late-error': () => (request, response) =>
    response.end(page(work(50_000)).replace(/}$/, Math.random() < 0.33 ? ',"error":{"code":500}}' : '}')),
  'sorted-build': () => build(({ id, status, ...rest }) => ({ ...rest, id, status })),
  'declared-build': () => build((fields) => fields),

  // Every 3 s all requests wait for a refresh of 70 ms.
  'brief-lock'() {
    let lock = Promise.resolve();
    setInterval(() => (lock = new Promise((done) => setTimeout(done, 70))), 3000);
    return (request, response) => lock.then(() => queried(request, response));
  },
  querying: () => queried,

  // Too brief for a stall, or for a slower tail.
  'brief-pauses'() {
    setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 45), 3000);
    return plain;
  },

  'serial-calls': () => reporting(() => 100),
  'parallel-calls': () => reporting(() => 50),

  'cut-journal': () => journalling(2 ** 22),
  'growing-journal': () => journalling(Infinity),

  rendering: () => (request, response) => response.end(page(work(2_000_000))),
  'disk-cache': () => (request, response) => {
    const file = DATA + request.url;
    if (!existsSync(file)) writeFileSync(file, page(work(2_000_000)));
    response.end(readFileSync(file));
  },

  'indented-chart': () => chart(4),
  'minified-chart': () => chart(0),

  'narrow-lock': () => exporting(false),
  'wide-lock': () => exporting(true),

  // A log of 14 MB, which is full after 70 s.
  'bounded-log'() {
    const log = Buffer.allocUnsafeSlow(14e6);
    let end = 0;
    setInterval(() => end < log.length && log.fill(1, end, (end += 1e5)), 500);
    return plain;
  },

  // Far cheaper than `uncached` for its first minutes, but it searches all the visits that it has noted.
  scanning() {
    const visits = [];
    let requests = 0;
    return (request, response) => {
      if (++requests % 8 === 0 && !visits.includes(requests)) visits.push(requests);
      response.end(page(work(200_000) + visits.indexOf(-requests)));
    };
  },

  // Soon far dearer than `plain`, and never steady.
  rescanning() {
    const visits = [];
    return (request, response) => {
      if (!visits.includes(-1)) visits.push(visits.length);
      plain(request, response);
    };
  },

  // Stalls that come at random, on average every 20 s.
  'rare-stalls'() {
    setInterval(() => Math.random() < 1 / 200 && rebuildIndex(), 100);
    return plain;
  },

  // The session expires after 200 requests.
  redirect() {
    let requests = 0;
    return (request, response) =>
      ++requests > 200 ? response.writeHead(302, { Location: '/login' }).end() : plain(request, response);
  },

  // A token bucket of 500 a second, which holds 50. A request waits for its token.
  limited() {
    let nextToken = 0;
    return (request, response) => {
      const now = performance.now();
      nextToken = Math.max(nextToken, now - 100) + 2;
      setTimeout(plain, Math.max(0, nextToken - now), request, response);
    };
  },

  'slow-report': () => reporting(() => 3000),
  'near-replica': () => reporting(() => 10),
  // Its connection to the replica expires after 10 s, and reports then go to a far one.
  'far-replica': () => reporting(() => (process.uptime() < 10 ? 10 : 40)),
  'few-misses': () => reporting(() => (Math.random() < 0.05 ? 100 : 0)),
  'many-misses': () => reporting(() => (Math.random() < 0.35 ? 100 : 0)),
  'sleeping-report': () => reporting(() => 40),

  'error-last': () => (request, response) =>
    response.end(`{"items":${ITEMS},"total":${work(50_000)},"error":null}`),
  'error-first': () => (request, response) =>
    response.end(`{"error":null,"items":${ITEMS},"total":${work(50_000)}}`),

  writes: () => (request, response) => response.end(page(work(50_000) ^ work(150_000))),

  // It writes only while no request comes, so under load the backlog grows without end.
  'deferred-writes'() {
    const backlog = [];
    let lastRequest = 0;
    setInterval(() => {
      if (performance.now() - lastRequest > 500) backlog.splice(-50).forEach(() => work(150_000));
    }, 10);
    return (request, response) => {
      lastRequest = performance.now();
      backlog.push(Buffer.alloc(1024, 1));
      plain(request, response);
    };
  },

  // Each request holds one of $POOL connections to a slow upstream.
  pooled() {
    const waiting = [];
    let free = Number(POOL);
    const serve = () => {
      if (free === 0 || waiting.length === 0) return;
      const response = waiting.shift();
      free--;
      setTimeout(() => {
        response.end(page(work(50_000)));
        free++;
        serve();
      }, 40);
    };
    return (request, response) => {
      waiting.push(response);
      serve();
    };
  },

  // Every 7 s a cached page expires, and all requests wait 70 ms for the new one.
  expiring() {
    let fetched;
    const fetchPage = () =>
      new Promise((resolve) => setTimeout(resolve, 70)).then(() => (fetched = undefined));
    setInterval(() => (fetched = fetchPage()), 7000);
    return (request, response) =>
      fetched ? fetched.then(() => plain(request, response)) : plain(request, response);
  },

  // One request in a hundred wants one of 8,000 files, which it keeps open.
  'open-files'() {
    const files = new Map();
    return (request, response) => {
      const id = Math.floor(Math.random() * 800_000);
      if (id < 8000 && !files.has(id)) files.set(id, openSync(__filename));
      plain(request, response);
    };
  },

  'near-searches': () => searching((count) => (count % 6 === 0 ? 80 : 20)),
  'far-searches': () => searching((count) => (count % 5 < 2 ? 80 : 20)),
  'traced-searches': () => searching((count) => (count % 150 === 0 ? 380 : count % 6 === 0 ? 80 : 20)),

  // The end of the page waits for another service.
  'streamed-page': () => (request, response) => {
    response.write(`<main>${work(50_000)}</main>`);
    setTimeout(() => response.end('<aside></aside>'), 50);
  },

  'buffered-page': () => (request, response) => {
    const main = `<main>${work(50_000)}</main>`;
    setTimeout(() => response.end(`${main}<aside></aside>`), 50);
  },

  'long-headers': () => {
    const policy = `script-src ${'https://scripts.example.com '.repeat(200)}`;
    return (request, response) => plain(request, response.setHeader('Content-Security-Policy', policy));
  },

  // Once the service has failed, it answers with a default price.
  priced() {
    let isDown = false;
    return (request, response) => {
      if (isDown) return plain(request, response);
      http
        .get({ host: '127.0.0.1', port: PRICES_PORT }, (price) =>
          price.resume().on('end', () => plain(request, response)),
        )
        .on('error', () => {
          isDown = true;
          plain(request, response);
        });
    };
  },
};

const handle = CHANGES[CHANGE]();
const server = http.createServer((request, response) =>
  request.url === '/health' ? response.end('ok') : handle(request, response),
);
server.maxRequestsPerSocket = Number(REQUESTS_PER_CONNECTION);
server.maxConnections = Number(MOST_CONNECTIONS);
server.listen(PORT);
