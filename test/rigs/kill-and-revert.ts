import fc from 'fast-check';
import { revertLab } from '../../lib/labs/engine';
import { parseTuning, planFor, planText } from '../../lib/tuning';

/**
 * Applies random tunings to a host, kills the engine at random steps, reverts, and expects `dump` as it was.
 * `prefix` goes before the engine, to load kill-engine.sh. TUNELAB_RUNS and TUNELAB_SEED make a longer search.
 */
export async function killAndRevert({ open, dump, bases, terms, prefix = [], steps, runs, reboots = false }) {
  const tuning = fc
    .tuple(fc.constantFrom(...bases), fc.shuffledSubarray(terms, { maxLength: 6 }))
    .map(([base, chosen]) => [base, ...chosen.map((term) => `+${term}`)].join());
  const killAt = fc.option(fc.integer({ min: 1, max: steps }), { freq: 3 });
  const action = fc.record({ tuning, killAt, reboot: reboots ? fc.boolean() : fc.constant(false) });
  const outcomes = new Set();

  const property = fc.asyncProperty(
    fc.array(action, { minLength: 2, maxLength: 3 }),
    killAt,
    async (actions, revertKilledAt) => {
      const host = await open();
      const untouched = await dump(host);
      const engine = async (step, ...words) => {
        const command = ['env', ...prefix, `KILL_AT=${step ?? ''}`, 'tunelab-host', ...words, '--no-server'];
        const { stdout, exitCode } = await host.run(command, { timeoutSeconds: 900 });
        outcomes.add(stdout !== '' ? 'finished' : exitCode >= 128 ? 'killed' : `exited ${exitCode}`);
        if (step === null) expect(JSON.parse(stdout).reason).toBeUndefined();
      };
      for (const { tuning, killAt, reboot } of actions) {
        await host.put('plan', planText(planFor(parseTuning(tuning))));
        await engine(killAt, 'apply', 'plan');
        if (reboot) await host.boot();
      }
      await engine(revertKilledAt, 'revert');
      const { server } = await revertLab({ server: host, clients: [] }, { stopServer: true, pollSeconds: 0 });
      expect(server).toMatchObject({ tuning: 'stock', state: 'converged' });
      expect(await dump(host)).toEqual(untouched);
    },
  );

  const { TUNELAB_RUNS = runs, TUNELAB_SEED = 2021 } = process.env;
  await fc.assert(property, {
    seed: Number(TUNELAB_SEED),
    numRuns: Number(TUNELAB_RUNS),
    endOnFailure: true,
    includeErrorInReport: true,
  });
  expect(outcomes).toEqual(new Set(['killed', 'finished']));
}

/** Prints a network's settings from the kernel and the usual tools, without the engine's help. */
export const DUMP_NETWORK = `
  cd /sys/class/net
  for nic in $1; do
    ethtool -k $nic; ethtool -l $nic; ethtool -g $nic; ethtool -c $nic; tc qdisc show dev $nic | sed 's/ refcnt [0-9]*//'
    grep . $nic/{mtu,tx_queue_len,gro_flush_timeout,napi_defer_hard_irqs} $nic/queues/*/{?ps_cpus,rps_flow_cnt}
  done 2>/dev/null
  find /proc/sys/net -type f -perm -u=rw ! -name stable_secret | sort | xargs grep -s ''
  nft -s list ruleset
  grep -c ' 0003 ' /proc/net/packet`;
