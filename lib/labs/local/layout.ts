import { UsageError } from '../../common/errors';
import type { Role } from '../../tuning';
import { parseCpuList } from '../cpu-list';
import { clientName } from '../lab';

const MAX_CLIENTS = 16;
const MAX_INTERFACES = 8;

export interface HostLayout {
  readonly name: string;
  readonly role: Role;
  /** Its network namespace. Clients on one link share theirs, which spares the lab a bridge. */
  readonly network: string;
  /** For a client, the namespace at the other end of each of the server's interfaces. */
  readonly links?: readonly string[];
  readonly interfaces: readonly string[];
  readonly cpus: readonly number[];
}

export interface Layout {
  readonly server: HostLayout;
  readonly clients: readonly HostLayout[];
  readonly serverAddresses: readonly string[];
}

/** Shares out the machine. `cores` has the usable CPUs of each physical core. */
export function layOut(flags: Readonly<Record<string, unknown>>, cores: readonly number[][]): Layout {
  const clientCount = count('--clients', flags.clients, MAX_CLIENTS);
  const links = count('--interfaces', flags.interfaces, MAX_INTERFACES);
  if (links > clientCount) {
    throw new UsageError(`--interfaces ${links} needs a client on each. Add --clients ${links}.`);
  }
  const cpus = splitCpus(flags, cores);
  const interfaces = Array.from({ length: links }, (_, link) => `lab${link}`);
  return {
    server: { name: 'server', role: 'server', network: 'server', interfaces, cpus: cpus.server },
    clients: Array.from({ length: clientCount }, (_, index) => ({
      name: clientName(index),
      role: 'client',
      network: `link${index % links}`,
      links: interfaces.map((_, link) => `link${link}`),
      interfaces: ['lab0'],
      cpus: shareOf(cpus.clients, index, clientCount),
    })),
    serverAddresses: interfaces.map((_, link) => `10.99.${link}.1`),
  };
}

export function withServerOnAllCpus(layout: Layout): Layout {
  const cpus = new Set([layout.server, ...layout.clients].flatMap((host) => host.cpus));
  return { ...layout, server: { ...layout.server, cpus: [...cpus] } };
}

function count(flag: string, given: unknown = 1, most: number): number {
  const value = Number(given);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new UsageError(`${flag} "${given}" is out of range. Give a whole number from 1 to ${most}.`);
}

function splitCpus(
  flags: Readonly<Record<string, unknown>>,
  cores: readonly number[][],
): { server: number[]; clients: number[] } {
  const usable = cores.flat();
  const without = (taken: number[]): number[] => usable.filter((cpu) => !taken.includes(cpu));
  const forClients = chosenCpus('--client-cpus', flags.clientCpus, usable);
  // Whole cores where possible: a client on the server's sibling thread would slow it.
  const units = cores.length > 1 ? cores : usable.map((cpu) => [cpu]);
  const firstHalf = units.slice(0, Math.floor(units.length / 2)).flat();
  const server =
    chosenCpus('--server-cpus', flags.serverCpus, usable) ?? (forClients ? without(forClients) : firstHalf);
  const clients = forClients ?? without(server);

  if (server.length === 0 || clients.length === 0 || server.some((cpu) => clients.includes(cpu))) {
    throw new UsageError(
      `The server (CPUs ${server.join() || 'none'}) and the clients (CPUs ${clients.join() || 'none'}) ` +
        `each need CPUs of their own. Share out ${usable.join()} with --server-cpus and --client-cpus, ` +
        'or use a machine with more.',
    );
  }
  return { server, clients };
}

function chosenCpus(flag: string, given: unknown, usable: readonly number[]): number[] | undefined {
  if (given === undefined) return undefined;
  const cpus = parseCpuList(String(given));
  if (!cpus) throw new UsageError(`${flag} "${given}" is not a list of CPUs. Write one like 0-3,8.`);
  const missing = cpus.find((cpu) => !usable.includes(cpu));
  if (missing === undefined) return cpus;
  throw new UsageError(`${flag} "${given}": there is no CPU ${missing} here. Choose from ${usable.join()}.`);
}

/** An equal part of the CPUs, or one shared CPU when there are too few. */
function shareOf(cpus: readonly number[], index: number, parts: number): number[] {
  const start = Math.floor((index * cpus.length) / parts);
  return cpus.slice(start, Math.max(start + 1, Math.floor(((index + 1) * cpus.length) / parts)));
}
