import { type Command, Option } from 'commander';
import type { Slo } from '../../experiment';
import { parseTweakList } from '../../experiment/search/tweak-lists';
import { tuneDesign } from '../../experiment/types/tune/design';
import { isPaced } from '../../measure/network';
import { loadWorkload } from '../../workload';
import { type Risk, RISKS } from '../../tuning';
import { runAndReport } from '../experiment/run';
import { conditionsOf, onlyOne, openLoopConditions } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import { addExperimentOptions, type ExperimentFlags } from '../experiment/options';
import { latencyTarget } from '../experiment/values';
import { readTuning } from '../tuning-argument';
import { oneOf, wholeNumber } from '../values';

interface Flags extends ExperimentFlags {
  readonly maxRisk?: Risk;
  readonly tweaks?: string[];
  readonly all?: boolean;
  readonly slo?: Slo;
}

export function define(command: Command): void {
  command
    .argument('[base]', 'the tuning to improve on', 'stock')
    .option(
      '--rounds <count>',
      'rounds of the final confirmation (default: until it is decided)',
      wholeNumber(2, 1000),
    )
    .option(
      '--max-risk <risk>',
      `the highest risk that a tweak may have: ${RISKS.join(', ')} (default: latency; with --tweaks, availability)`,
      oneOf(RISKS),
    )
    .option('--tweaks <list>', 'try only these tweaks or stages', parseTweakList)
    .addOption(
      new Option('--all', "try the whole catalogue, not only the ladders' tweaks").conflicts('tweaks'),
    )
    .addOption(
      new Option(
        '--slo <target>',
        'search for the highest rate that meets this latency target, such as p99=1ms',
      )
        .argParser(latencyTarget)
        .conflicts(['metric', 'rate', 'think']),
    );
  addExperimentOptions(command).action(async (text: string, flags: Flags) => {
    const tuning = readTuning(text).name;
    const { budget: budgetSeconds, tweaks, all, slo } = flags;
    // To name a tweak is to ask for it.
    const maxRisk = flags.maxRisk ?? (tweaks ? 'availability' : 'latency');
    await runAndReport(command, async (testbed) => {
      // Every search ends with a check at low load, which takes an open loop.
      const open = onlyOne(await openLoopConditions({ ...flags, think: undefined }, testbed.description));
      const { shape } = await conditionsOf({ ...flags, load: open.load }, testbed.description);
      const conditions = isPaced(shape) && !slo ? { ...open, shape } : open;
      const { knobs } = await loadWorkload(conditions.server);
      const request = { base: { ...conditions, tuning }, budgetSeconds, maxRisk, tweaks, all, knobs, slo };
      // The search shares its budget out itself.
      return tuneDesign(request, methodOf({ ...flags, budget: undefined }), testbed);
    });
  });
}
