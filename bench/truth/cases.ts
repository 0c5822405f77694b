// The planted changes. Each says what was planted and how soon a verdict is due; sizes come from truth.ts.
import { packagePath } from '../../lib/common/paths';
import { UsageError } from '../../lib/common/errors';

export interface ExpectedCause {
  readonly kind: 'route' | 'process' | 'statement' | 'function' | 'memory';
  readonly name: RegExp;
  /** Its figure after the change over that before, where the planting fixes it. */
  readonly growth?: number;
}

export interface Case {
  readonly name: string;
  readonly planted: 'loss' | 'gain' | 'nothing';
  /** The folder in servers/. */
  readonly folder: string;
  /** The base's workload file and the change's, without `.yaml`. */
  readonly arms: readonly [string, string];
  /** Whose size must agree with the truth. Default: none, as for a change of answers. */
  readonly figure?: 'cpu' | 'throughput';
  /** Too small to tell from the machine's drift, so the truth loads both arms at once. */
  readonly isSmall?: boolean;
  /** The load that the truth gives before it measures. Default: 5 s. */
  readonly warmSeconds?: number;
  readonly flags?: readonly string[];
  /** When the verdict is due. Default: at any time. */
  readonly dueSeconds?: number;
  /** Each must be the first of its kind, and a function the first of all. */
  readonly causes?: readonly ExpectedCause[];
}

type Details = Omit<Case, 'name' | 'planted' | 'folder' | 'arms'>;

type Plant = (name: string, files: `${string}/${string} ${string}`, details?: Details) => Case;

function planting(planted: Case['planted']): Plant {
  return (name, files, details = {}) => {
    const [folder, base, change] = files.split(/[/ ]/) as [string, string, string];
    return { name, planted, folder, arms: [base, change], ...details };
  };
}
const [loss, gain, twin] = [planting('loss'), planting('gain'), planting('nothing')];

const SMALL = { figure: 'cpu', isSmall: true } as const;
const JVM = { figure: 'cpu', warmSeconds: 25, dueSeconds: 300 } as const;
const FINE = { ...SMALL, flags: ['--margin', '0.25%'] };
const inFunction = (name: RegExp, growth: number): Details => ({
  causes: [{ kind: 'function', name, growth }],
});
const inQuery = (route: RegExp, statement: RegExp, growth?: number): Details => ({
  ...SMALL,
  causes: [
    { kind: 'route', name: route },
    { kind: 'statement', name: statement, growth },
  ],
});

const GROUPS: Readonly<Record<string, readonly Case[]>> = {
  work: [
    loss('c-work', 'c/base more-work', {
      ...SMALL,
      dueSeconds: 30,
      ...inFunction(/apply_discounts/, 1 + 8200 / 10_000),
    }),
    loss('go-work', 'go/base more-work', {
      ...SMALL,
      dueSeconds: 30,
      ...inFunction(/scoreFraud/, 1 + 83 / 100),
    }),
    loss('node-work', 'node/base more-work', {
      ...SMALL,
      dueSeconds: 30,
      ...inFunction(/convertCurrency/, 1 + 34 / 40),
    }),
    loss('python-work', 'python/base more-work', {
      ...SMALL,
      dueSeconds: 30,
      ...inFunction(/look_up_stock/, 1 + 21 / 25),
    }),
    loss('jvm-work', 'jvm/base more-work', { ...SMALL, ...JVM, ...inFunction(/rankOffers/, 1 + 84 / 100) }),
  ],
  twins: [
    twin('c-twin', 'c/base twin', { ...SMALL, dueSeconds: 90 }),
    twin('go-twin', 'go/base twin', { ...SMALL, dueSeconds: 90 }),
    twin('node-twin', 'node/base twin', { ...SMALL, dueSeconds: 90 }),
    twin('python-twin', 'python/base twin', { ...SMALL, dueSeconds: 90 }),
    twin('jvm-twin', 'jvm/base twin', { ...SMALL, ...JVM }),
  ],
  fine: [
    loss('c-fine-work', 'c/base little-more-work', { ...FINE, dueSeconds: 60 }),
    twin('c-fine-twin', 'c/base twin', { ...FINE, dueSeconds: 120 }),
  ],
  traps: [
    loss('first-tier-jit', 'jvm/full-jit first-tier-jit', JVM),
    loss('lifo', 'node/fifo lifo', { figure: 'throughput' }),
    loss('timer', 'node/plain timer', { figure: 'throughput' }),
    loss('redirect', 'node/plain redirect'),
    loss('no-cache', 'node/cached uncached', { figure: 'cpu', warmSeconds: 40 }),
    loss('lost-cache', 'node/cached lean-uncached', { figure: 'cpu', warmSeconds: 40 }),
    loss('garbage', 'go/little-garbage much-garbage', { figure: 'cpu' }),
    loss('leak', 'node/plain leak', { figure: 'cpu' }),
    loss('lock', 'go/unlocked locked', { figure: 'throughput' }),
    loss('shedder', 'node/fifo shedder'),
    loss('quiet-shedder', 'node/fifo quiet-shedder'),
    loss('deferred-writes', 'node/writes deferred-writes'),
    loss('dying-service', 'node/living-service dying-service'),
    loss('rate-limit', 'node/plain limited', { figure: 'throughput' }),
    loss('slow-route', 'node/quick-report slow-report', { figure: 'throughput' }),
    loss('flush', 'node/plain flushing', { figure: 'throughput' }),
    loss('hidden-tail', 'node/uncached retrying'),
    loss('hidden-route', 'node/quick-checkout slow-checkout'),
    loss('lost-compression', 'node/compressed uncompressed'),
    loss('growing-scan', 'node/uncached scanning'),
    loss('new-scan', 'node/plain rescanning'),
    loss('rare-stalls', 'node/plain rare-stalls'),
    loss('shared-leak', 'python/base shared-leak'),
    loss('late-wait', 'node/near-replica far-replica'),
    loss('polling', 'node/plain polling'),
    loss('unclosed-files', 'node/plain unclosed-files'),
    loss('wide-lock', 'node/narrow-lock wide-lock'),
    loss('spool-files', 'node/plain spool-files'),
    loss('cut-answers', 'node/plain cut-answers'),
    loss('more-misses', 'node/few-misses many-misses'),
    loss('partial-graph', 'node/graph partial-graph'),
    loss('zombies', 'python/base zombies'),
    loss('upstream-pool', 'node/large-pool small-pool'),
    loss('connection-limit', 'node/plain few-connections'),
    loss('empty-gzip', 'node/plain-catalogue empty-gzip'),
    loss('memory-file', 'node/plain memory-file'),
    loss('memory-peaks', 'node/plain memory-peaks'),
    loss('rare-retries', 'node/plain rare-retries'),
    loss('late-error', 'node/plain late-error'),
    loss('brief-lock', 'node/querying brief-lock'),
    loss('buffer-for-each', 'node/plain buffer-for-each'),
    loss('unmapped-files', 'python/base unmapped-files'),
    loss('brief-pauses', 'node/plain brief-pauses'),
    loss('growing-journal', 'node/cut-journal growing-journal'),
    loss('heap-leak', 'jvm/few-sessions endless-sessions'),
    loss('job-backlog', 'node/many-workers few-workers'),
    loss('held-stream', 'node/streamed-page buffered-page'),
    loss('long-headers', 'node/plain long-headers'),
    loss('stampede', 'node/plain expiring'),
    loss('busy-lock', 'go/hashing locked-hashing'),
    loss('no-keep-alive', 'node/keep-alive no-keep-alive'),
    loss('slow-path', 'node/near-searches far-searches'),
    loss('rare-wait', 'node/near-searches traced-searches'),
    loss('cache-key', 'node/page-cache path-cache'),
    loss('rare-route', 'node/quick-invoice slow-invoice'),
    loss('route-stalls', 'node/swapped-rates locked-rates'),
    loss('lost-expiry', 'node/expiring-receipts lasting-receipts'),
    loss('shared-object', 'node/own-view shared-view'),
    loss('new-queue', 'node/single-payments batched-payments'),
    loss('closed-shm', 'node/two-packs all-packs'),
    twin('waiting-twin', 'node/quick-invoice same-invoice'),
    twin('redis-records', 'node/json-records hash-records'),
    twin('supervisor', 'python/eager-table supervised-table'),
    twin('open-files', 'node/plain open-files'),
    twin('bounded-log', 'node/plain bounded-log'),
    twin('recycled-connections', 'node/plain recycling'),
    twin('reordered-keys', 'node/error-last error-first'),
  ],
  database: [
    loss('dropped-index', 'shop/base no-index', { ...inQuery(/reviews/, /FROM reviews/), dueSeconds: 90 }),
    loss('n-plus-one', 'shop/base n-plus-one', inQuery(/history/, /FROM items WHERE order_id = \$1/, 5)),
    loss('tripled-memory', 'shop/base tripled-memory', {
      ...SMALL,
      causes: [{ kind: 'memory', name: /python|uvicorn|server/ }],
    }),
    loss('smaller-pool', 'shop/wide-pool narrow-pool', { figure: 'throughput' }),
    loss('outbox-backlog', 'shop/batched-outbox serial-outbox'),
    twin('rename', 'shop/base renamed', { ...SMALL, dueSeconds: 180 }),
  ],
  gains: [
    gain('c-less-work', 'c/more-work base', SMALL),
    gain('python-less-work', 'python/more-work base', SMALL),
    gain('full-jit', 'jvm/first-tier-jit full-jit', JVM),
    gain('less-garbage', 'go/much-garbage little-garbage', { figure: 'cpu' }),
    gain('no-lock', 'go/locked unlocked', { figure: 'throughput' }),
    gain('no-busy-lock', 'go/locked-hashing hashing'),
    gain('no-timer', 'node/timer plain', { figure: 'throughput' }),
    gain('filling-cache', 'node/uncached dear-misses', { figure: 'cpu', warmSeconds: 40 }),
    gain('no-sleep', 'node/sleeping-report prompt-report'),
    gain('late-index', 'node/plain indexing', { figure: 'cpu', warmSeconds: 20 }),
    gain('precompressed', 'node/plain-catalogue packed-catalogue'),
    gain('lazy-table', 'python/eager-table lazy-table'),
    gain('minified', 'node/indented-chart minified-chart'),
    gain('larger-pool', 'node/small-pool large-pool'),
    gain('growing-list', 'node/slow-sign-ups quick-sign-ups'),
    gain('failed-builds', 'node/sorted-build declared-build'),
    gain('parallel-calls', 'node/serial-calls parallel-calls'),
    gain('disk-cache', 'node/rendering disk-cache'),
    gain('shorter-queue', 'node/late-mail prompt-mail'),
    gain('no-scan', 'node/rescanning plain'),
    gain('no-leak', 'node/leak plain', { figure: 'cpu' }),
    gain('added-index', 'shop/no-index base', SMALL),
  ],
};

export const CASES = Object.values(GROUPS).flat();

export const groupOf = (planted: Case): string =>
  Object.keys(GROUPS).find((group) => GROUPS[group]!.includes(planted))!;

export const workloadPath = (folder: string, arm: string): string =>
  packagePath('bench/truth/servers', folder, `${arm}.yaml`);

/** Each word is a case, a group or a folder of servers. No word means every case. */
export function selectCases(words: readonly string[]): Case[] {
  const chosen = words.flatMap((word) => {
    const found = CASES.filter((each) => [each.name, groupOf(each), each.folder].includes(word));
    if (found.length === 0)
      throw new UsageError(
        `There is no case or group "${word}". \`npm run bench:truth -- list\` shows them.`,
      );
    return found;
  });
  return words.length > 0 ? [...new Set(chosen)] : CASES;
}
