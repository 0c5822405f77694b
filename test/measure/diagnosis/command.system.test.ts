import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TUNELAB, until } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';
import { idsOf, URL, withMachine } from './rig';

const LOAD = `wrk -t1 -c8 -d600 ${URL}`;
const SETTINGS = `sysctl -a -r '^net' 2>/dev/null | grep -v conntrack_count; nft -s list ruleset; tc qdisc; ip -brief address; ethtool -k eth0`;
/** The kernel notices a carrier up to a second late, and only then gives the link its IPv6 address. */
const LINK_SETTLED = `until ip -brief link show eth0 | grep -q ' UP '; do sleep 0.05; done`;
const LONG_FIREWALL = `{
    echo 'add table t; add chain t c { type filter hook output priority 0; }'
    for port in {1..1000}; do echo "add rule t c tcp dport $port drop"; done
  } | nft -f -`;
const NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];

const BUSY_NODE = `
  function renderPage() { let sum = 0; for (let i = 0; i < 2e6; i++) sum += Math.sqrt(i); return sum; }
  require("http").createServer((_, response) => response.end(String(renderPage()))).listen(8080);`;

describeWith(['root', 'nginx', 'wrk', 'nft', 'perf', 'setpriv'], 'tunelab diagnose', () => {
  test.concurrent('finds a long firewall in a container, writes its report, and changes nothing', () =>
    withMachine(async (machine) => {
      await machine.succeed(machine.inside(LONG_FIREWALL));
      // On one CPU, so that it has none to spare.
      await machine.nginx({ launcher: 'taskset 1' });
      await machine.load(LOAD);
      const temporary = join(machine.folder, 'temporary');
      mkdirSync(temporary);
      await machine.succeed(machine.inside(LINK_SETTLED));
      const before = await machine.succeed(machine.inside(SETTINGS));

      const flags = ['--port', '8080', '--duration', '2', '--profile', '--out', 'found'];
      const printed = await machine.succeed(
        machine.launch(['env', `TMPDIR=${temporary}`, ...TUNELAB, 'diagnose', ...flags]),
      );
      const saved = (name) => readFileSync(join(machine.folder, 'found', name), 'utf8');
      expect(idsOf(JSON.parse(saved('diagnosis.json')))[0]).toBe('netfilter');
      expect(printed).toContain(
        'tunelab compare stock,-no-iptables stock,+no-iptables --server tunelab.yaml',
      );
      expect(printed).toMatch(/Watched port 8080 in a container/);
      expect(saved('report.html')).toContain('nft_do_chain');
      expect(await machine.succeed(machine.inside(SETTINGS))).toBe(before);
      expect(readdirSync(temporary)).toEqual([]);
    }),
  );

  test.concurrent("names Node's functions, and says how little the kernel can give it", () =>
    withMachine(async (machine) => {
      const flags = '--perf-basic-prof --interpreted-frames-native-stack';
      await machine.serve(`mount -t tmpfs none /tmp; exec ${process.execPath} ${flags} -e '${BUSY_NODE}'`);
      await machine.load(LOAD);
      const check = ({ diagnosis, profile }) => {
        expect(String(profile.folded)).toMatch(/renderPage/);
        expect(diagnosis.ceiling.userShare).toBeGreaterThan(0.5);
      };
      await machine.watchUntil(check, { profile: true });
    }),
  );

  test.concurrent('without root gives what it can, and says what root would add', () =>
    withMachine(async (machine) => {
      await machine.nginx({ http: 'keepalive_timeout 0;' });
      await machine.load(`h2load --h1 -c 10 --rps 100 -D 600 ${URL}`);
      const check = ({ diagnosis }) => {
        expect(idsOf(diagnosis)).toEqual(['churn']);
        expect(diagnosis.notices[0]).toMatch(/^Running as root would add the checks for file-limit, ports/);
      };
      await machine.watchUntil(check, { as: NOBODY });
    }),
  );

  test.concurrent('outlasts the process that led it to a container', () =>
    withMachine(async (machine) => {
      await machine.nginx();
      const worker = machine.inside('echo $$; until [ -p tmp.*/pause ]; do sleep 0.05; done');
      const pid = Number(await until('the process', () => worker.output.stdout));
      expect(await machine.diagnose({ pid, as: ['env', 'TMPDIR=.'] })).toMatchObject({ inContainer: true });
    }),
  );

  test.concurrent('stops perf when its connection is lost', () =>
    withMachine(async (machine) => {
      await machine.nginx();
      const as = ['sh', '-c', 'echo $$ >watcher; exec "$@"', 'sh'];
      const watching = machine.watch({ as, profile: true, seconds: 600 }).catch((error) => error.message);
      const waitFor = (condition) =>
        machine.succeed(machine.outside(`until ${condition}; do sleep 0.1; done`));
      await waitFor(`pgrep -fx 'sleep 510'`);
      await machine.succeed(machine.outside('kill -HUP $(<watcher)'));
      await waitFor(`! pgrep -f '^perf record'`);
      expect(await watching).toContain('Status 143');
    }),
  );

  test.concurrent('says when there is no server, more than one, or no traffic', () =>
    withMachine(async (machine) => {
      await expect(machine.diagnose()).rejects.toThrow('Nothing listens on TCP port 8080');
      await machine.nginx();
      const second = machine.outside(
        `exec unshare --net ${process.execPath} -e '${BUSY_NODE}; console.log(process.pid)'`,
      );
      const pid = Number(await until('the second server', () => second.output.stdout));
      await expect(machine.diagnose()).rejects.toThrow(/in 2 containers.*--pid/);
      expect(await machine.diagnose({ pid, seconds: 0.4 })).toMatchObject({
        idle: true,
        processes: [{ name: 'node' }],
      });
    }),
  );
});
