import type { Host, Lab } from './lab';

export interface Hosts<Kind extends Host> extends Pick<Lab, 'servers'> {
  readonly server: Kind;
  readonly clients: readonly Kind[];
}

/** The servers, then the clients. A lab's servers are all of one class. */
export function allHosts<Kind extends Host>({ server, servers, clients }: Hosts<Kind>): Kind[] {
  return [...(servers?.map(({ host }) => host as Kind) ?? [server]), ...clients];
}

/** The lab as if the named server host were its only one. The clients and the lease are shared. */
export function onServer(lab: Lab, name: string): Lab {
  const { servers = [{ host: lab.server, addresses: lab.serverAddresses }] } = lab;
  const found = servers.find(({ host }) => host.name === name);
  if (!found) throw new Error(`This lab has no server host "${name}".`);
  return { ...lab, server: found.host, serverAddresses: found.addresses, servers: undefined };
}
