import type { Limit } from '../finding';
import type { Observation } from '../observation';
import { acceptQueue, churn, conntrack, fileLimit, ports, synBacklog } from './connections';
import { locality, memoryPressure, steal, throttled, unevenWorkers } from './cpu';
import { allowance, drops, retransmits, softirqImbalance } from './packets';

const RULES: readonly ((seen: Observation) => Limit | undefined)[] = [
  ...[acceptQueue, synBacklog, fileLimit, ports, conntrack, churn],
  ...[retransmits, drops, softirqImbalance, allowance],
  ...[unevenWorkers, locality, throttled, steal, memoryPressure],
];

export const findLimits = (seen: Observation): Limit[] => RULES.flatMap((rule) => rule(seen) ?? []);
