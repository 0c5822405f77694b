import { UsageError } from '../../errors';
import type { Role } from '../../tuning';
import { clientName } from '../lab';
import { parseTtl } from '../provision/deadline';
import { parsePins, type Pins } from '../provision/pins';
import { imageFor } from './image';
import { type InstanceType, interfaceLimit, parseInstanceType } from './instance-types';
import { type NetworkShape, resolveNetwork } from './network';
import { DEFAULT_NAME, type LabSettings } from './settings';
import { between, matching, oneOf } from './values';

export interface HostShape {
  /** `server`, `client`, `client-2`… */
  readonly name: string;
  readonly role: Role;
  readonly type: InstanceType;
  readonly image: string;
  readonly interfaces: number;
  readonly cpuOptions?: { readonly coreCount: number; readonly threadsPerCore: number };
  readonly keyName?: string;
}

/** A lab's settings, checked and with every default filled in. */
export interface LabShape {
  readonly name: string;
  readonly hosts: readonly HostShape[];
  readonly network: NetworkShape;
  readonly ttlSeconds: number;
  readonly tools: 'article' | 'built-in';
  readonly pins: Pins;
  /** US dollars for the instances, by us-east-1's list; null when a type's price is unknown. */
  readonly pricePerHour: number | null;
}

const MAX_CLIENTS = 16;

export function resolveShape(settings: LabSettings): LabShape {
  const hosts = [serverShape(settings), ...clientShapes(settings)];
  const network = resolveNetwork(settings);
  checkHostsAgree(hosts, network, settings);
  const name = settings.name ?? DEFAULT_NAME;
  return {
    name: matching(
      'name',
      name,
      /^[a-z][a-z\d-]{0,31}$/i,
      'a letter, then up to 31 letters, digits or hyphens',
    ),
    hosts,
    network,
    ttlSeconds: parseTtl(settings.ttl ?? '2h'),
    tools: oneOf('tools', settings.tools ?? 'article', ['article', 'built-in']),
    pins: parsePins(settings.pins ?? ''),
    pricePerHour: totalPrice(hosts),
  };
}

function serverShape(settings: LabSettings): HostShape {
  const type = parseInstanceType('serverType', settings.serverType ?? 'c5n.xlarge');
  return {
    name: 'server',
    role: 'server',
    type,
    image: imageFor(settings, type),
    interfaces: between(
      'interfaces',
      settings.interfaces ?? 1,
      1,
      interfaceLimit(type),
      ` on a ${type.name}`,
    ),
    cpuOptions: cpuOptions(settings, type),
    keyName: settings.keyName,
  };
}

function clientShapes(settings: LabSettings): HostShape[] {
  const type = parseInstanceType('clientType', settings.clientType ?? 'c5n.4xlarge');
  return Array.from({ length: between('clients', settings.clients ?? 1, 1, MAX_CLIENTS) }, (_, index) => ({
    name: clientName(index),
    role: 'client',
    type,
    image: imageFor(settings, type),
    interfaces: 1,
    keyName: settings.keyName,
  }));
}

function cpuOptions(
  { serverCores, threadsPerCore }: LabSettings,
  type: InstanceType,
): HostShape['cpuOptions'] {
  if (serverCores === undefined && threadsPerCore === undefined) return undefined;
  if (type.vcpus === null || type.name.includes('metal')) {
    throw new UsageError(`A ${type.name} takes no CPU options. Drop serverCores and threadsPerCore.`);
  }
  const cores = Math.ceil(type.vcpus / type.threadsPerCore);
  const threads = threadsPerCore ?? type.threadsPerCore;
  return {
    coreCount: between('serverCores', serverCores ?? cores, 1, cores, ` on a ${type.name}`),
    threadsPerCore: between('threadsPerCore', threads, 1, type.threadsPerCore, ` on a ${type.name}`),
  };
}

function checkHostsAgree(hosts: readonly HostShape[], network: NetworkShape, { ami }: LabSettings): void {
  const outsider = hosts.find((host) => !host.type.allowsClusterGroup);
  if (outsider && network.clusterGroup) {
    throw new UsageError(
      `${outsider.role}Type is "${outsider.type.name}", which a cluster placement group does not take. ` +
        'Use a fixed-performance type such as c5n.large, or set placement=none.',
    );
  }
  if (ami !== undefined && new Set(hosts.map((host) => host.type.architecture)).size > 1) {
    throw new UsageError(
      `ami is "${ami}", but one image cannot boot both x86 and Graviton hosts. ` +
        'Give serverType and clientType the same architecture, or drop ami.',
    );
  }
}

function totalPrice(hosts: readonly HostShape[]): number | null {
  const prices = hosts.flatMap((host) => host.type.pricePerHour ?? []);
  if (prices.length < hosts.length) return null;
  return Number(prices.reduce((sum, price) => sum + price).toFixed(4));
}

export function describePrice(pricePerHour: number | null): string {
  const running =
    pricePerHour === null
      ? 'See https://aws.amazon.com/ec2/pricing/on-demand/ for these types.'
      : `About ${pricePerHour.toFixed(2)} USD an hour on demand (us-east-1 list), plus disks and addresses.`;
  return `${running} Stopped hosts still cost for their disks and any Elastic IP, until the lab is destroyed.`;
}
