import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tunelab } from '../../rigs/command';
import { readKernel } from '../../rigs/guest';

export function exportedFormats({ guest, sh, scratch }) {
  async function send(tuning, format, file, folder) {
    const out = scratch();
    expect(await tunelab(['export', tuning, '--format', format, '--out', out])).toMatchObject({ status: 0 });
    await guest.host.put(`${folder}/${file}`, readFileSync(join(out, file)));
  }

  test('tuned applies its profile, and takes it back', async () => {
    const readAll = async () => ({
      ...(await readKernel(guest)),
      hugePages: await sh('cat /sys/kernel/mm/transparent_hugepage/enabled'),
    });
    const before = await readAll();
    const tuning = 'stock,+base-sysctls,+reno,+no-gro,+hugepages=never';
    await send(tuning, 'tuned', 'tunelab/tuned.conf', '/etc/tuned');
    await sh('systemctl start tuned && tuned-adm profile tunelab && tuned-adm verify');
    expect(await readAll()).toMatchObject({
      'net.core.somaxconn': '4096',
      'net.ipv4.tcp_congestion_control': 'reno',
      'vm.swappiness': '0',
      gro: 'off',
      hugePages: expect.stringMatching(/\[never\]/),
    });
    await sh('tuned-adm off && systemctl stop tuned');
    expect(await readAll()).toMatchObject({ gro: 'on', hugePages: before.hugePages });
  });

  test('systemd-sysctl applies the sysctl.d file', async () => {
    await send(
      'stock,+busy-poll,+net.ipv4.neigh.*.gc_stale_time=300',
      'sysctl.d',
      '90-tunelab.conf',
      '/etc/sysctl.d',
    );
    await sh('systemctl restart systemd-sysctl');
    expect(await sh('sysctl -n net.core.busy_poll net.ipv4.neigh.ens5.gc_stale_time')).toBe('1\n300');
  });
}
