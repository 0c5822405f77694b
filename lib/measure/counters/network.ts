import { numbersIn, sumOf } from './text';

export interface Listener {
  /** Connections that wait to be accepted. */
  readonly queued: number;
  readonly backlog: number;
  /** Absent before Linux 4.7. */
  readonly drops?: number;
}

/** The connections from one local address to one destination, each of which takes a port. */
export interface Outgoing {
  readonly destination: string;
  readonly connections: number;
  readonly inTimeWait: number;
}

/** The columns of /proc/net/dev to add up. */
const DEVICE_COLUMNS = { packets: [1, 9], overruns: [4, 11, 12] } as const;

/**
 * From lines of /proc/net/dev, by interface. `overruns` leaves out the column of received drops, which
 * also counts harmless frames of protocols that the host does not speak.
 */
export function parseDevices(text: string, what: keyof typeof DEVICE_COLUMNS): Map<string, number> {
  const rows = [...text.matchAll(/^(?:net )? *([^\s:]+):([\d ]+)$/gm)];
  return new Map(
    rows
      .map(([, name = '', columns = '']) => [name, numbersIn(columns)] as const)
      .filter(([, counts]) => counts.length === 16)
      .map(([name, counts]) => [name, sumOf(DEVICE_COLUMNS[what].map((column) => counts[column] ?? 0))]),
  );
}

/** TCP's counters in /proc/net/snmp and /proc/net/netstat, where a line of names precedes a line of counts. */
export function parseTcp(text: string): Map<string, number> {
  const pairs = [...text.matchAll(/^(Tcp|TcpExt): ([A-Z].*)\n\1: (.*)$/gm)];
  return new Map(
    pairs.flatMap(([, , names = '', line = '']) => {
      const counts = numbersIn(line);
      return names.split(' ').map((name, column) => [name, counts[column] ?? 0] as const);
    }),
  );
}

/** From `grep . /proc/sys/…`, by names such as `net.core.somaxconn`. */
export function parseSysctls(text: string): Map<string, string> {
  const rows = [...text.matchAll(/^\/proc\/sys\/([^:]+):(.*)$/gm)];
  return new Map(rows.map(([, path = '', value = '']) => [path.replaceAll('/', '.'), value]));
}

/** From `ss -ltnm`. */
export function parseListeners(text: string): Listener[] {
  return text
    .split(/^LISTEN/m)
    .slice(1)
    .map((entry) => {
      const [queued = 0, backlog = 0] = numbersIn(entry);
      const drops = /,d(\d+)\)/.exec(entry)?.[1];
      return { queued, backlog, ...(drops && { drops: Number(drops) }) };
    });
}

export function parseOutgoing(text: string): Outgoing[] {
  return [...text.matchAll(/^(\d+) (\d+) \S+ (\S+)$/gm)].map(([, all, waiting, destination = '']) => ({
    destination,
    connections: Number(all),
    inTimeWait: Number(waiting),
  }));
}

/** From `tc -s qdisc`, by names such as `fq_codel on eth0`. A root counts its children's drops. */
export function parseQdiscDrops(text: string): Map<string, number> {
  const rows = [...text.matchAll(/^qdisc (\S+) \S+ dev (\S+) root.*\n.*\(dropped (\d+)/gm)];
  return new Map(rows.map(([, kind, device, drops]) => [`${kind} on ${device}`, Number(drops)]));
}
