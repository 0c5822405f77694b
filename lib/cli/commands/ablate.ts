import { type Command, Option } from 'commander';
import { ablationDesign, combinationDesign } from '../../experiment/types/ablate/design';
import { parseTweakList } from '../../experiment/search/tweak-lists';
import { parseTuning } from '../../tuning';
import { conduct } from '../experiment/conduct';
import { addExperimentOptions, conditionsOf, type ExperimentFlags, methodOf } from '../experiment/options';

/** On the local lab. It has two arms for each tweak, so it needs longer than a comparison. */
const BUDGET_SECONDS = 240;

interface Flags extends ExperimentFlags {
  readonly base: string;
  readonly tweaks?: string[];
  readonly group?: string[];
}

export function define(command: Command): void {
  command
    .argument('[tuning]', 'the full set', '9')
    .option('--base <tuning>', 'what each tweak is added to', '0')
    .option('--tweaks <list>', 'only these tweaks or stages (default: all that differ)', parseTweakList)
    .addOption(
      new Option('--group <list>', 'instead, every combination of these: tweaks, a stage or "polling"')
        .argParser(parseTweakList)
        .conflicts(['base', 'tweaks']),
    );
  addExperimentOptions(command).action(async (text: string, flags: Flags) => {
    const { tweaks, group } = flags;
    const [full, base] = [parseTuning(text).name, parseTuning(flags.base).name];
    await conduct(command, async ({ description }) => {
      const conditions = await conditionsOf(flags, description);
      const method = methodOf(flags, { budgetSeconds: BUDGET_SECONDS });
      return group
        ? combinationDesign({ tuning: full, group }, conditions, method)
        : ablationDesign({ base, full, tweaks }, conditions, method);
    });
  });
}
