// Limits on opening connections.
import { numbersIn, sumOf } from '../../counters/text';
import { count, type Limit, weightOfLoss } from '../finding';
import { largest, type Observation, sysctlOf } from '../observation';

/** Fewer events than this are a blip. */
const LEAST_EVENTS = 5;
const NEARLY_FULL = 0.9;
/** The default of net.core.somaxconn since Linux 5.4. */
const USUAL_BACKLOG = 4096;
/** Linux hands out even ports to connect() first, and slows down sharply once those are taken. */
const PORTS_NEARLY_GONE = 0.8;
/** A connection that carries one small request receives about five segments, and nine with TLS. */
const CHURN = { leastPerSecond: 100, mostSegments: 10, weight: 0.3 };

export function acceptQueue(seen: Observation): Limit | undefined {
  const overflows = Math.min(seen.tcp('ListenOverflows'), listenerDrops(seen));
  if (overflows < LEAST_EVENTS) return undefined;
  const accepted = seen.tcp('PassiveOpens');
  const backlog = backlogOf(seen);
  const queue = backlog ? `The accept queue of ${count(backlog)}` : 'An accept queue';
  return {
    id: 'accept-queue',
    weight: weightOfLoss(overflows / (overflows + accepted)),
    summary:
      `${queue} overflowed ${count(overflows)} times, while ${count(accepted)} connections got in. ` +
      'A client that is turned away waits a second or more.',
    evidence: { overflows, accepted, ...(backlog && { backlog }) },
    fix: longerBacklog(
      seen,
      'The queue is long already, so the server accepts too slowly. Give it more workers.',
    ),
    proof: { watchAgain: true },
  };
}

export function synBacklog(seen: Observation): Limit | undefined {
  const cookieMode = sysctlOf(seen, 'net.ipv4.tcp_syncookies');
  // Mode 2 answers every SYN with a cookie. In mode 0, the drops at tcp_max_syn_backlog have no counter of their own.
  const cookies = cookieMode === 2 ? 0 : seen.tcp('TCPReqQFullDoCookies');
  const unnamed = cookieMode === 0 ? seen.tcp('ListenDrops') - seen.tcp('ListenOverflows') : 0;
  const dropped = Math.min(Math.max(seen.tcp('TCPReqQFullDrop'), unnamed), listenerDrops(seen));
  if (cookies + dropped < LEAST_EVENTS) return undefined;
  const attempts = Math.max(cookies, seen.tcp('PassiveOpens')) + dropped;
  const limit = sysctlOf(seen, 'net.ipv4.tcp_max_syn_backlog');
  const isSysctls = cookieMode === 0 && limit < (backlogOf(seen) ?? 0);
  return {
    id: 'syn-backlog',
    weight: Math.max(weightOfLoss(dropped / attempts), cookies / attempts / 2),
    summary:
      `The queue of half-open connections was full: ${count(dropped)} SYNs were dropped, ` +
      `and ${count(cookies)} were answered with SYN cookies.`,
    evidence: { dropped, cookies },
    fix: isSysctls
      ? `Set net.ipv4.tcp_syncookies to 1, or raise net.ipv4.tcp_max_syn_backlog from ${limit}.`
      : longerBacklog(seen, 'The queue is long already, so look for a SYN flood.'),
    proof: { watchAgain: true },
  };
}

/** TCP's counters are the whole namespace's. A listener's own count shows whether they are this port's. */
function listenerDrops({ before, after }: Observation): number {
  const [was, is] = [before, after].map(({ listeners }) => sumOf(listeners.map(({ drops }) => drops ?? NaN)));
  return after.listeners.length > 0 && is! >= was! ? is! - was! : Infinity;
}

function backlogOf({ after }: Observation): number | undefined {
  return largest(after.listeners, ({ backlog }) => -backlog)?.backlog;
}

/** Both queues are as long as the server's listen() asks, up to somaxconn. */
function longerBacklog(seen: Observation, whenLong: string): string {
  const [backlog = 0, somaxconn] = [backlogOf(seen), sysctlOf(seen, 'net.core.somaxconn')];
  if (backlog >= USUAL_BACKLOG) return whenLong;
  if (backlog === somaxconn)
    return `Raise net.core.somaxconn from ${somaxconn} to ${USUAL_BACKLOG}, then restart the server.`;
  const also = somaxconn >= USUAL_BACKLOG ? '' : ', and net.core.somaxconn with it';
  return `Raise the server's own listen backlog (in nginx, \`listen … backlog=${USUAL_BACKLOG}\`)${also}.`;
}

export function fileLimit({ snapshots }: Observation): Limit | undefined {
  const uses = snapshots.flatMap(({ servers, files }) => [
    ...[...servers].map(([pid, { openFiles = 0, fileLimit }]) => ({
      pid,
      open: openFiles,
      limit: fileLimit,
    })),
    { pid: 0, ...files },
  ]);
  const fullest = largest(uses, ({ open, limit }) => open / limit);
  if (!fullest || !(fullest.open >= fullest.limit * NEARLY_FULL)) return undefined;
  const { pid, open, limit } = fullest;
  return {
    id: 'file-limit',
    weight: Math.min(1, open / limit),
    summary:
      `${pid ? `Process ${pid}` : 'The host'} had ${count(open)} files open, of the ${count(limit)} that it may. ` +
      'At the limit it cannot accept a connection.',
    evidence: { open, limit },
    fix: pid
      ? "Raise the server's limit: LimitNOFILE in systemd, --ulimit nofile in Docker, worker_rlimit_nofile in nginx."
      : 'Raise fs.file-max.',
    proof: { watchAgain: true },
  };
}

export function ports(seen: Observation): Limit | undefined {
  const [first = NaN, last = NaN] = numbersIn(seen.after.sysctls.get('net.ipv4.ip_local_port_range') ?? '');
  const range = last - first + 1;
  const outgoing = seen.snapshots.flatMap((snapshot) => snapshot.outgoing);
  const reuse = sysctlOf(seen, 'net.ipv4.tcp_tw_reuse');
  const isReused = (destination: string): boolean =>
    reuse === 1 || (reuse === 2 && /^(127\.|\[::1\]|\[::ffff:127\.)/.test(destination));
  // A port in TIME_WAIT can be reused after a second, so only that second's are then taken.
  const opened = seen.tcp('ActiveOpens') / seen.seconds;
  const uses = outgoing.map(({ destination, connections, inTimeWait }) => ({
    destination,
    inTimeWait,
    taken: connections - (isReused(destination) ? Math.max(0, inTimeWait - opened) : 0),
  }));
  const fullest = largest(uses, ({ taken }) => taken);
  if (!fullest || !(fullest.taken >= range * PORTS_NEARLY_GONE)) return undefined;
  const { destination, inTimeWait } = fullest;
  const taken = Math.min(range, Math.round(fullest.taken));
  return {
    id: 'ports',
    weight: taken / range,
    summary:
      `Connections to ${destination} held ${count(taken)} of the ${count(range)} local ports. ` +
      'With none left, connect() fails.',
    evidence: { taken, range, inTimeWait },
    fix:
      'Keep those connections open and reuse them. Failing that, widen net.ipv4.ip_local_port_range ' +
      'and set net.ipv4.tcp_tw_reuse to 1.',
    proof: { watchAgain: true },
  };
}

export function conntrack({ snapshots }: Observation): Limit | undefined {
  const { count: entries = 0, limit = 0 } =
    largest(snapshots, ({ conntrack }) => conntrack.count)?.conntrack ?? {};
  if (limit === 0 || entries < limit * NEARLY_FULL) return undefined;
  const larger = Math.max(4 * limit, 262_144);
  return {
    id: 'conntrack',
    weight: Math.min(1, entries / limit),
    summary:
      `The connection tracking table held ${count(entries)} entries of ${count(limit)}. ` +
      'When it is full, the kernel drops new connections.',
    evidence: { entries, limit },
    fix: `Raise net.netfilter.nf_conntrack_max to ${larger}, or exempt this port with a notrack rule.`,
    proof: { watchAgain: true },
  };
}

export function churn({ tcp, seconds }: Observation): Limit | undefined {
  const [accepted, opened] = [tcp('PassiveOpens') / seconds, tcp('ActiveOpens') / seconds];
  const segments = tcp('InSegs') / seconds / (accepted + opened);
  if (accepted + opened < CHURN.leastPerSecond || segments > CHURN.mostSegments) return undefined;
  const isOutgoing = opened > 2 * accepted;
  return {
    id: 'churn',
    weight: CHURN.weight,
    summary:
      `${count(isOutgoing ? opened : accepted)} connections a second were ${isOutgoing ? 'opened to backends' : 'accepted'}, ` +
      `with about ${count(segments)} received segments each. That is about one request for each.`,
    evidence: { acceptedPerSecond: accepted, openedPerSecond: opened, segmentsPerConnection: segments },
    fix: isOutgoing
      ? 'Keep a pool of connections to the backends (in nginx, `keepalive` in the upstream).'
      : 'Turn on keep-alive, in the server and in its clients or load balancer.',
    proof: { fixedWorkload: true },
  };
}
