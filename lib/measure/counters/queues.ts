import type { InterfaceSnapshot } from './snapshot';
import { growth } from './text';
import type { QueueUse } from './types';

/** How ENA, virtio, veth and Intel drivers name a queue's packets. */
const QUEUE_PACKETS = [
  /^queue_(?<queue>\d+)_(?<way>rx|tx)_cnt$/,
  /^(?<way>rx|tx)_queue_(?<queue>\d+)_(?:xdp_)?packets$/,
  /^(?<way>rx|tx)-?(?<queue>\d+)[_.]packets$/,
];

/** `toRate` turns a count between the two snapshots into a rate. */
export function queueUse(
  name: string,
  before: InterfaceSnapshot | undefined,
  after: InterfaceSnapshot,
  toRate: number,
): QueueUse[] {
  const counted = [...growth(before?.statistics, after.statistics, toRate)].flatMap(([statistic, rate]) => {
    const found = QUEUE_PACKETS.map((pattern) => pattern.exec(statistic)?.groups).find(Boolean);
    return found
      ? [{ queue: Number(found.queue), way: found.way, rate, isXdp: statistic.includes('xdp') }]
      : [];
  });
  // veth counts only what passes through NAPI, as XDP packets: without GRO its zeros mean "not counted".
  const usable = counted.filter(({ isXdp }) => !isXdp);
  const known = usable.length === 0 && counted.some(({ rate }) => rate > 0) ? counted : usable;
  const rateOf = (queue: number, way: string): number | null => {
    const found = known.find((entry) => entry.queue === queue && entry.way === way);
    return found ? Math.round(found.rate) : null;
  };
  const queues = new Set([...counted.map(({ queue }) => queue), ...after.interrupts.keys()]);
  return [...queues]
    .sort((a, b) => a - b)
    .map((queue) => ({
      interface: name,
      queue,
      receivedPacketsPerSecond: rateOf(queue, 'rx'),
      sentPacketsPerSecond: rateOf(queue, 'tx'),
      interruptsPerSecond: Object.fromEntries(
        [...growth(before?.interrupts.get(queue), after.interrupts.get(queue), toRate)]
          .filter(([, rate]) => rate > 0)
          .map(([cpu, rate]) => [cpu, Math.round(rate)]),
      ),
    }));
}
