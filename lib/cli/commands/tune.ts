import { type Command, Option } from 'commander';
import { UsageError } from '../../errors';
import type { Slo } from '../../experiment';
import { parseTweakList } from '../../experiment/search/tweak-lists';
import { tuneDesign } from '../../experiment/types/tune/design';
import { parseTuning, type Risk, RISKS } from '../../tuning';
import { conduct } from '../experiment/conduct';
import * as options from '../experiment/options';
import { latencyTarget } from '../experiment/values';
import { oneOf, seconds } from '../values';

const DAY_SECONDS = 86_400;

interface Flags extends options.ExperimentFlags {
  readonly budget?: number;
  readonly maxRisk: Risk;
  readonly tweaks?: string[];
  readonly all?: boolean;
  readonly slo?: Slo;
}

export function define(command: Command): void {
  command
    .argument('[base]', 'the tuning to improve on', 'stock')
    .option('--budget <minutes>', 'such as 30 or 2h (default: enough for a thorough search)', minutes)
    .option('--max-risk <risk>', `the worst allowed, of ${RISKS.join(', ')}`, oneOf(RISKS), 'availability')
    .option('--tweaks <list>', 'try only these tweaks or stages', parseTweakList)
    .addOption(
      new Option('--all', "try the whole catalogue, not only the ladders' tweaks").conflicts('tweaks'),
    )
    .addOption(
      new Option('--slo <target>', 'search for the highest rate that holds it, such as p99=1ms')
        .argParser(latencyTarget)
        .conflicts(['metric', 'rate']),
    );
  options.addExperimentOptions(command).action(async (text: string, flags: Flags) => {
    const tuning = parseTuning(text).name;
    const { budget: budgetSeconds, maxRisk, tweaks, all, slo } = flags;
    if (flags.rounds === 1)
      throw new UsageError('One round cannot confirm a winner. Give --rounds 2 or more.');
    await conduct(command, async (testbed) => {
      // Every search ends with a check at low load, which takes an open loop.
      const conditions = options.onlyOne(await options.openLoopConditions(flags, testbed.description));
      const request = { base: { ...conditions, tuning }, budgetSeconds, maxRisk, tweaks, all, slo };
      return tuneDesign(request, options.methodOf(flags), testbed);
    });
  });
}

function minutes(text: string): number {
  return seconds(1, DAY_SECONDS)(/^[\d.\s]+$/.test(text) ? `${text.trim()}m` : text);
}
