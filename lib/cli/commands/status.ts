import type { Command } from 'commander';
import { readStatus } from '../../labs/engine';
import { allHosts } from '../../labs/servers';
import { printHostStatus } from '../host-status';
import { addLabOptions, type LabFlags, withLab } from '../lab-options';

export function define(command: Command): void {
  addLabOptions(command).action((flags: LabFlags) =>
    withLab(flags, async (lab) => {
      const hosts = allHosts(lab);
      const statuses = await Promise.all(hosts.map(async (host) => [host.name, await readStatus(host)]));
      printHostStatus(lab, Object.fromEntries(statuses));
    }),
  );
}
