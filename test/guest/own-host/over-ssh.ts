import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Flags for `--lab ssh`, with an SSH configuration as a user would have one. `hosts` has each name's options. */
export function sshFlags(folder, hosts) {
  const configuration = join(folder, 'config');
  const lines = Object.entries(hosts).flatMap(([name, { guest, ...own }]) => {
    const options = {
      User: 'root',
      IdentityFile: join(guest.folder, 'key'),
      UserKnownHostsFile: join(guest.folder, 'known_hosts'),
      KexAlgorithms: 'curve25519-sha256',
      ...own,
    };
    return [`Host ${name}`, ...Object.entries(options).map((pair) => pair.join(' '))];
  });
  writeFileSync(configuration, lines.join('\n'));
  return ['--lab', 'ssh', '--server-host', Object.keys(hosts).join(), '--ssh-config', configuration];
}
