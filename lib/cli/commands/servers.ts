import type { Command } from 'commander';
import { serversDesign } from '../../experiment/types/servers/design';
import { loadWorkload, READY_SERVERS } from '../../workload';
import { runAndReport } from '../experiment/run';
import { allConditions } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import { addExperimentOptions, type ExperimentFlags } from '../experiment/options';
import { readTuning } from '../tuning-argument';

const LENGTH = { budgetSeconds: 300 };

interface Flags extends ExperimentFlags {
  readonly before: string;
  readonly after: string;
}

export function define(command: Command): void {
  command
    .argument('[servers...]', `names or workload files (default: ${READY_SERVERS.join(', ')})`)
    .option('--before <tuning>', 'the tuning to start from', '0')
    // Static coalescing slows a server that lacks steering and busy polling, so the article withheld it too.
    .option('--after <tuning>', 'the tuning to measure', '9,-static-coalescing');
  addExperimentOptions(command).action(async (names: string[], flags: Flags) => {
    const tunings = { before: readTuning(flags.before).name, after: readTuning(flags.after).name };
    const named = [...new Set([...names, ...(flags.server ?? [])])];
    const server = named.length > 0 ? named : READY_SERVERS;
    await Promise.all(server.map((name) => loadWorkload(name)));
    await runAndReport(command, async ({ description }) =>
      serversDesign(
        await allConditions({ ...flags, server }, description),
        tunings,
        methodOf({ ...flags, server }, LENGTH),
      ),
    );
  });
}
