// A lab may have several kinds of server host, called machines, and several copies of each.
import type { LabIdentity } from '../labs/lab';
import type { TrialSpec } from '../measure/trial';

type Placed = Pick<TrialSpec, 'machine'>;

/** Empty for a lab with one server host. */
export function machinesOf({ servers = [] }: LabIdentity): string[] {
  return [...new Set(servers.map(({ machine }) => machine))];
}

/** The names of the hosts that an arm may run on. Empty for a lab with one server host. */
export function copiesOf({ servers = [] }: LabIdentity, { machine = servers[0]?.machine }: Placed): string[] {
  return servers.filter((server) => server.machine === machine).map(({ name }) => name);
}

export function hasCopies(lab: LabIdentity): boolean {
  return machinesOf(lab).length < (lab.servers?.length ?? 0);
}

/** US dollars an hour for the arm's server; null when free or unknown. */
export function priceOf(lab: LabIdentity, { machine }: Placed): number | null {
  const server = lab.servers?.find((each) => machine === undefined || each.machine === machine);
  return (server ? server.pricePerHour : lab.serverPricePerHour) ?? null;
}
