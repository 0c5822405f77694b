import { type Command, Option } from 'commander';
import { ablationDesign, combinationDesign } from '../../experiment/types/ablate/design';
import { parseTweakList } from '../../experiment/search/tweak-lists';
import { fileDesign } from '../../experiment/types/ablate-file/design';
import { fileLinesOf } from '../../experiment/types/ablate-file/lines';
import type { Host } from '../../labs/lab';
import { readingThisMachine } from '../../labs/ssh/this-machine';
import { type Objections, objectionsTo } from '../../review/objections';
import { expandTuning } from '../../tuning-file';
import { runAndReport } from '../experiment/run';
import { conditionsOf } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import { addExperimentOptions, type ExperimentFlags } from '../experiment/options';
import { readTuning } from '../tuning-argument';

/** On the local lab. It has two arms for each tweak, so it needs longer than a comparison. */
const BUDGET_SECONDS = 240;

interface Flags extends ExperimentFlags {
  readonly base?: string;
  readonly tweaks?: string[];
  readonly group?: string[];
}

export function define(command: Command): void {
  command
    .argument('[tuning]', 'the full set, or stock,@FILE to find the lines of a file that matter', '9')
    .option('--base <tuning>', 'what each tweak is added to (default: 0; with @FILE, the rest of the tuning)')
    .option('--tweaks <list>', 'only these tweaks or stages (default: all that differ)', parseTweakList)
    .addOption(
      new Option(
        '--group <list>',
        'measure every combination of these tweaks; also takes a stage or "polling"',
      )
        .argParser(parseTweakList)
        .conflicts(['base', 'tweaks']),
    );
  addExperimentOptions(command).action(async (text: string, flags: Flags) => {
    const { tweaks, group } = flags;
    const full = readTuning(text).name;
    const expanded = expandTuning(text);
    const hasFile = expanded.lines.length > 0;
    const base = readTuning(flags.base ?? (hasFile ? withoutFiles(text) : '0')).name;
    await runAndReport(command, async (testbed, lab) => {
      const conditions = await conditionsOf(flags, testbed.description);
      if (hasFile && !group && !tweaks && base === readTuning(withoutFiles(text)).name) {
        const objectionsOn = (host: Host): Promise<Objections> => objectionsTo(expanded.lines, host);
        const objections = await (flags.lab === 'local'
          ? readingThisMachine(objectionsOn)
          : objectionsOn(lab.server));
        const request = {
          base: { ...conditions, tuning: base },
          lines: fileLinesOf(expanded, objections),
          budgetSeconds: flags.budget,
        };
        // The search shares its budget out itself.
        return fileDesign(request, methodOf({ ...flags, budget: undefined }), testbed);
      }
      const method = methodOf(flags, { budgetSeconds: BUDGET_SECONDS });
      return group
        ? combinationDesign({ tuning: full, group }, conditions, method)
        : ablationDesign({ base, full, tweaks }, conditions, method);
    });
  });
}

function withoutFiles(tuning: string): string {
  return tuning.replace(/^\s*\+?@[^,]*/, 'stock').replace(/[,\s]+\+?@[^,]*/g, '');
}
