import { isDeepStrictEqual } from 'node:util';
import type { HostShape, LabShape } from '.';
import type { NetworkShape } from './network';

/** A change in any of these replaces the network, and so every host. */
export function fixedInNetwork({ zone, existing, clusterGroup }: NetworkShape): object {
  return { zone, existing, clusterGroup };
}

/** A change in any of these replaces the host. */
export function fixedInHost({ type, image, interfaces, cpuOptions, keyName }: HostShape): unknown[] {
  return [type.name, image, interfaces, cpuOptions, keyName];
}

/** The names of the hosts that keep their instances when a lab goes from one shape to another. */
export function keptHosts(before: LabShape, after: LabShape): string[] {
  const fixed = ({ network }: LabShape, host: HostShape): unknown[] => [
    host.name,
    fixedInNetwork(network),
    fixedInHost(host),
  ];
  return after.hosts
    .filter((host) => before.hosts.some((old) => isDeepStrictEqual(fixed(before, old), fixed(after, host))))
    .map(({ name }) => name);
}
