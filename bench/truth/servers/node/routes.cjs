// A shop that mostly waits for other services, with the change that $CHANGE names.
const { execSync } = require('node:child_process');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

const { CHANGE, PORT } = process.env;

function listing(keyOf) {
  const pages = new Map();
  return ({ url }) => {
    if (!pages.has(keyOf(url))) pages.set(keyOf(url), { url, items: Array(40).fill('item') });
    return pages.get(keyOf(url));
  };
}

const invoicing = (invoiceMs) => (request) => sleep(request.url === '/invoice' ? invoiceMs : 50, {});

/** Tax rates are fetched every 10 s. With `holdsLock`, checkouts wait for that. */
function taxing(holdsLock) {
  let fetched;
  setInterval(() => (fetched = sleep(700)), 10_000);
  return async ({ url }) => {
    if (holdsLock && url === '/checkout') await fetched;
    return sleep(url === '/offers' ? 800 : 5, {});
  };
}

function keepingReceipts(keptMs) {
  const receipts = new Set();
  return async () => {
    const receipt = Buffer.alloc(6000, 1);
    receipts.add(receipt);
    setTimeout(() => receipts.delete(receipt), keptMs);
    return sleep(30, {});
  };
}

function mailing(everyMs) {
  let unsent = [];
  setInterval(() => (unsent = []), everyMs);
  return async ({ url }) => {
    await sleep(20);
    return url === '/unsent'
      ? unsent
      : { place: unsent.push({ to: 'customer@example.com', at: Date.now() }) };
  };
}

function viewing(viewOf) {
  return async ({ url }) => {
    const view = viewOf();
    view.order = await sleep(5, url);
    view.shipping = await sleep(5, url);
    return view;
  };
}

/** Products take half as long, but each payment waits for the batch ahead of its own. */
function batching() {
  let [running, next] = [Promise.resolve()];
  const settle = () => {
    next = undefined;
    return (running = sleep(100, {}));
  };
  return ({ url }) => (url === '/pay' ? (next ??= running.then(settle)) : sleep(10, {}));
}

function unpacking(packs) {
  for (let pack = 0; pack < packs; pack++) execSync(`head --bytes 4000000 /dev/zero >/dev/shm/pack-${pack}`);
  return () => ({});
}

const CHANGES = {
  'page-cache': () => listing((url) => url),
  'path-cache': () => listing((url) => url.split('?')[0]),
  'quick-invoice': () => invoicing(20),
  'slow-invoice': () => invoicing(60),
  'swapped-rates': () => taxing(false),
  'locked-rates': () => taxing(true),
  'expiring-receipts': () => keepingReceipts(30_000),
  'lasting-receipts': () => keepingReceipts(30_000_000),
  'own-view': () => viewing(() => ({})),
  'shared-view': (view = {}) => viewing(() => view),
  'single-payments': () => (request) => sleep(request.url === '/pay' ? 100 : 20, {}),
  'batched-payments': batching,
  'two-packs': () => unpacking(2),
  'all-packs': () => unpacking(40),
  'late-mail': () => mailing(1000),
  'prompt-mail': () => mailing(50),
};

const answer = CHANGES[CHANGE]();
http
  .createServer(async (request, response) =>
    response.end(request.url === '/health' ? 'ok' : JSON.stringify(await answer(request))),
  )
  .listen(PORT);
