import { readCounters } from '../../../lib/measure/counters';
import { ceilingOf, describeCeiling } from '../../../lib/measure/diagnosis';
import { files, samples, stat } from './recorded';

test('rates come from between the samples, and totals from between the snapshots', () => {
  const changes = (n) => ({
    tcp: { ListenOverflows: n * 3, RetransSegs: n * 4 },
    '/proc/net/softnet_stat': `00000010 ${(n * 26).toString(16).padStart(8, '0')} 00000005`,
    'ethtool eth0': `     pps_allowance_exceeded: ${n * 5}`,
    processes: stat(77, 'amazon-ssm-agen', { user: n * 3, system: n * 2 }),
  });
  const cpu = { user: 10, system: 20, softirq: 10, idle: 20, steal: 10 };
  expect(readCounters(files(changes, [cpu]), [0], 8)).toMatchObject({
    cpus: [{ cpu: 0, busy: 0.7, user: 0.175, system: 0.35, interrupt: 0.175, steal: 0.1 }],
    packetsPerSecond: { eth0: 20_000 },
    contextSwitchesPerSecond: 70,
    interruptsPerSecond: 500,
    packets: 200_000,
    softnetDrops: 260,
    retransmits: 40,
    listenOverflows: 30,
    agentCpuSeconds: 0.5,
    allowancesExceeded: { pps_allowance_exceeded: 50 },
  });
});

test("a queue's interrupts are added up by CPU, and a count that the driver lacks is null", () => {
  expect(readCounters(files(), [0, 1], 8).queues).toEqual([
    {
      interface: 'eth0',
      queue: 0,
      receivedPacketsPerSecond: 6000,
      sentPacketsPerSecond: null,
      interruptsPerSecond: { 0: 150 },
    },
    {
      interface: 'eth0',
      queue: 1,
      receivedPacketsPerSecond: 4000,
      sentPacketsPerSecond: null,
      interruptsPerSecond: { 1: 100 },
    },
  ]);
});

test('a host that no load reached has no counters', () => {
  expect(readCounters({ ...files(), samples: 'waiting for the load\n' }, [0], 8)).toBeUndefined();
});

test("an arm that took turns gets its namespace's rates over its own time, and none of the kernel's", () => {
  expect(readCounters({ ...files(), samples: '' }, [0], 2)).toMatchObject({
    cpus: [],
    packetsPerSecond: { eth0: 100_000 },
    processes: [{ name: 'my (web) app', isServer: true, userSeconds: 9.2, systemSeconds: 0.8 }],
  });
});

test('more than two samples give the counters over time', () => {
  const step = { user: 0.2, interrupt: 0.2, packetsPerSecond: 20_000, connectionsPerSecond: 10 };
  expect(readCounters({ ...files(), samples: samples([11, 12, 14]) }, [0, 1], 3).series).toMatchObject([
    { seconds: 1, ...step },
    { seconds: 3, ...step },
  ]);
});

describe('the ceiling', () => {
  test('of a service that is 92% in user space is 9%', () => {
    const ceiling = ceilingOf(readCounters({ ...files(), samples: '' }, [0], 10));
    expect(describeCeiling(ceiling)).toMatch(
      /^92% .* user space, so no kernel tuning can gain more than 8.7%/,
    );
  });

  test('counts the interrupts that no process was charged for', () => {
    expect(ceilingOf(readCounters(files(), [0, 1], 8)).mostGain).toBeCloseTo(2.5);
  });

  test('is unknown without counters', () => {
    expect(ceilingOf(undefined)).toBeUndefined();
  });
});
