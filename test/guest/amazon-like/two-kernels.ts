import { execFileSync } from 'node:child_process';
import { debianImage, GUEST_ADDRESS, startGuest } from '../../../lib/labs/vm';
import { start, TUNELAB } from '../../rigs/command';
import { sshFlags } from '../own-host/over-ssh';

/** Both guests have one address, each in its own namespace. Seen from the first's, the second has this one. */
const OTHER_ADDRESS = '10.78.0.2';

function link(near, far) {
  const run = (guest, script) => {
    const [program, ...args] = guest.inNetwork(['sh', '-ec', script]);
    execFileSync(program, args);
  };
  run(
    near,
    `ip link add far type veth peer name near netns ${far.pid}
     ip address add 10.78.0.1/24 dev far; ip link set far up`,
  );
  run(
    far,
    `ip address add ${OTHER_ADDRESS}/24 dev near; ip link set near up; echo 1 >/proc/sys/net/ipv4/ip_forward
     nft 'add table ip far; add chain ip far in { type nat hook prerouting priority -100; }
          add rule ip far in iifname near dnat to ${GUEST_ADDRESS}'`,
  );
}

export function twoKernels({ guest, scratch }) {
  let older;
  afterAll(() => older?.stop());

  test('are compared in one experiment, which says what differs', async () => {
    older = await startGuest({
      folder: scratch(),
      image: await debianImage(),
      userData: '#!/bin/sh\n',
      emulate: true,
    });
    await older.waitForBoot();
    link(guest, older);
    const lab = sshFlags(scratch(), {
      older: { guest: older, HostName: OTHER_ADDRESS, HostKeyAlias: GUEST_ADDRESS },
      newer: { guest, HostName: GUEST_ADDRESS },
    });
    const flags = [
      '--rounds',
      '2',
      '--duration',
      '2',
      '--connections',
      '4',
      '--json',
      '--yes',
      '--out',
      scratch(),
    ];
    const addresses = ['--server-address', `${OTHER_ADDRESS},${GUEST_ADDRESS}`];
    const command = [...TUNELAB, 'compare', 'stock', ...lab, ...addresses, ...flags];
    const { status, stdout, stderr } = await start(guest.inNetwork(command)).done;
    const { comparisons, machineDifferences, invalidTrials } = JSON.parse(stdout);
    expect(status === 0 || JSON.stringify(invalidTrials) + stderr).toBe(true);
    expect(comparisons).toMatchObject([
      { label: expect.stringMatching(/newer.*older/), ratio: expect.any(Number) },
    ]);
    expect(JSON.stringify(machineDifferences)).toMatch(/"6\.1\.0.*"6\.12\./);
  });
}
