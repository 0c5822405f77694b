import * as network from './network';
import { parseProcesses, type ProcessSnapshot, stallSeconds } from './processes';
import { namedNumbers, numbersIn, splitSections, sumOf } from './text';

export interface InterfaceSnapshot {
  /** `ethtool --statistics`, by name. */
  readonly statistics: ReadonlyMap<string, number>;
  /** By queue, then by CPU number. */
  readonly interrupts: ReadonlyMap<number, ReadonlyMap<number, number>>;
}

/** What `counters_snapshot` of userdata/trial/counters.sh read at one moment. */
export interface Snapshot extends ProcessSnapshot {
  readonly seconds: number;

  // Of the watched network namespace.
  readonly packets: ReadonlyMap<string, number>;
  readonly tcp: ReadonlyMap<string, number>;
  readonly sysctls: ReadonlyMap<string, string>;
  readonly listeners: readonly network.Listener[];
  readonly outgoing: readonly network.Outgoing[];
  readonly qdiscDrops: ReadonlyMap<string, number>;

  // Of the collector's own, which differs when the server is in a container.
  readonly interfaces: ReadonlyMap<string, InterfaceSnapshot>;
  readonly overruns: ReadonlyMap<string, number>;
  /** Of whichever of the two namespaces tracks more connections. */
  readonly conntrack: { readonly count: number; readonly limit: number };

  // Of the whole kernel.
  readonly softnetPackets: number;
  readonly softnetDrops: number;
  /** NET_RX softirqs, by CPU number. */
  readonly receiveSoftirqs: ReadonlyMap<number, number>;
  readonly memoryStallSeconds?: number;
  readonly files: { readonly open: number; readonly limit: number };

  /** The programs that the collector could not run. */
  readonly failed: readonly string[];
}

export function parseSnapshot(text: string): Snapshot {
  const sections = splitSections(text);
  const section = (name: string): string => sections.get(name) ?? '';
  const watched = (file: string): string =>
    [...sections].find(([name]) => new RegExp(`^/proc/\\w+/net/${file}$`).test(name))?.[1] ?? '';
  const sysctls = network.parseSysctls(section('sysctls'));
  const conntrack = (name: string): number =>
    Math.max(
      Number(section(`/proc/sys/net/netfilter/nf_conntrack_${name}`)),
      Number(sysctls.get(`net.netfilter.nf_conntrack_${name}`) ?? 0),
    );
  const [openFiles = 0, , fileLimit = Infinity] = numbersIn(section('/proc/sys/fs/file-nr'));
  return {
    ...parseProcesses(sections),
    seconds: parseFloat(section('clock').slice('at '.length)),
    packets: network.parseDevices(watched('dev'), 'packets'),
    tcp: network.parseTcp(watched('snmp') + watched('netstat')),
    sysctls,
    listeners: network.parseListeners(section('listeners')),
    outgoing: network.parseOutgoing(section('outgoing')),
    qdiscDrops: network.parseQdiscDrops(section('qdiscs')),
    interfaces: parseInterfaces(sections),
    overruns: network.parseDevices(section('/proc/net/dev'), 'overruns'),
    conntrack: { count: conntrack('count'), limit: conntrack('max') },
    softnetPackets: softnetColumn(section('/proc/net/softnet_stat'), 0),
    softnetDrops: softnetColumn(section('/proc/net/softnet_stat'), 1),
    receiveSoftirqs: parseCpuTable(section('/proc/softirqs')).get('NET_RX') ?? new Map(),
    memoryStallSeconds: stallSeconds(section('/proc/pressure/memory')),
    files: { open: openFiles, limit: fileLimit },
    failed: [...new Set([...text.matchAll(/^failed: (\w+)$/gm)].map(([, program = '']) => program))],
  };
}

function parseInterfaces(sections: ReadonlyMap<string, string>): Map<string, InterfaceSnapshot> {
  const byIrq = parseCpuTable(sections.get('/proc/interrupts') ?? '');
  const names = [...sections.keys()].flatMap((heading) => /^ethtool (.+)/.exec(heading)?.[1] ?? []);
  return new Map(
    names.map((name) => {
      const interrupts = new Map<number, Map<number, number>>();
      for (const [, queue, irq = ''] of (sections.get(`irqs ${name}`) ?? '').matchAll(/^(\d+) (\d+)$/gm)) {
        const byCpu = interrupts.get(Number(queue)) ?? new Map<number, number>();
        for (const [cpu, count] of byIrq.get(irq) ?? []) byCpu.set(cpu, (byCpu.get(cpu) ?? 0) + count);
        interrupts.set(Number(queue), byCpu);
      }
      return [name, { statistics: namedNumbers(sections.get(`ethtool ${name}`) ?? ''), interrupts }];
    }),
  );
}

/** /proc/interrupts or /proc/softirqs: by each row's label, then by CPU number. */
function parseCpuTable(text: string): Map<string, Map<number, number>> {
  const [heading = '', ...lines] = text.split('\n');
  const cpus = [...heading.matchAll(/CPU(\d+)/g)].map(([, cpu]) => Number(cpu));
  return new Map(
    lines.map((line) => {
      const [label = '', rest = ''] = line.trim().split(':');
      const counts = numbersIn(rest);
      return [label, new Map(cpus.map((cpu, column) => [cpu, counts[column] ?? 0]))];
    }),
  );
}

function softnetColumn(text: string, column: number): number {
  return sumOf((text.match(/^\w+ \w+/gm) ?? []).map((line) => parseInt(line.split(' ')[column]!, 16)));
}
