import type { Command } from 'commander';
import { UsageError } from '../../common/errors';
import type { Analysis } from '../../experiment';
import type { Conditions, ShortNames } from '../../experiment/arms';
import { compareDesign } from '../../experiment/types/compare/design';
import {
  findCommit,
  knobCombinations,
  type KnobValues,
  loadWorkload,
  requestDifference,
} from '../../workload';
import { workingTreeCommit, type Workload } from '../../workload';
import { bisectDesign, checkBisectFlags } from '../experiment/bisect';
import { runAndReport } from '../experiment/run';
import { checkGateCanPass, type GateFlags, gateMethodOf } from '../experiment/gate';
import { allConditions, tuningCautions } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import { addExperimentOptions } from '../experiment/options';
import { withEnoughConnections } from '../experiment/pilot';
import { gateLimits } from '../experiment/values';
import { collect } from '../values';
import { readTuning } from '../tuning-argument';

interface Flags extends GateFlags {
  readonly base?: string;
  readonly bisect?: boolean;
  readonly knob?: readonly string[];
}

export function define(command: Command): void {
  command
    .argument('[tunings...]', 'each is compared with the first; repeat --server to compare servers', [
      'stock',
    ])
    .option('--base <ref>', 'compare the working tree with this git commit')
    .option('--bisect', 'find the commit since --base that made a loss')
    .option(
      '--knob <name=values>',
      "compare values of a workload's knob, such as workers=2,4; repeatable",
      collect,
    )
    .option('--gate', 'exit 3 if an arm is worse than the first, and 4 if that is undecided')
    .option(
      '--slo <limit>',
      "a limit for the gate: p99=50ms, 'POST /orders p99=80ms', memory=200MB or memory-growth=100B; repeatable",
      gateLimits,
    );
  addExperimentOptions(command).action(async (texts: string[], typed: Flags) => {
    const tunings = texts.map((text) => readTuning(text).name);
    const flags = typed.base === undefined ? typed : { server: ['.'], ...typed };
    if (flags.bisect) checkBisectFlags(flags);
    const judging = flags.bisect ? { ...flags, gate: true } : flags;
    const method = { ...methodOf(judging), ...gateMethodOf(judging) };
    const commits = await commitsOf(flags, tunings);
    await runAndReport(command, async (testbed) => {
      const servers = await allConditions(flags, testbed.description);
      const workloads = await Promise.all(servers.map((server) => loadWorkload(server)));
      const sides = servers.flatMap((server, index) =>
        knobValuesOf(workloads[index]!, flags).map((knobs): Conditions => ({ ...server, knobs })),
      );
      if (commits && sides.length > 1) {
        throw new UsageError(
          '--base compares two commits, so it takes one --server, one value for each knob and a lab with one kind of server host.',
        );
      }
      const base = commits ? sides.map((side) => ({ ...side, commit: commits.base.id })) : [];
      const usual = [...base, ...sides].flatMap((side) => tunings.map((tuning) => ({ ...side, tuning })));
      const specs =
        method.watch?.mostConnections && !flags.dryRun ? await withEnoughConnections(usual, testbed) : usual;
      const design = {
        ...compareDesign(specs, method, shortNames(texts, tunings, flags.base, commits?.base.id)),
        commits,
        mayDiffer: workloads.flatMap(({ requests }) =>
          requests.flatMap(({ name, expect }) => (expect?.mayDiffer ? name : [])),
        ),
        cautions: [...tuningCautions(tunings), ...(await cautionsOf(workloads, base, flags))],
      };
      const secondsEach = (design.stopping?.budgetSeconds ?? Infinity) / specs.length;
      if (judging.gate) {
        servers.forEach((server, index) => checkGateCanPass(design, server, workloads[index]!, secondsEach));
      }
      return flags.bisect ? bisectDesign(design, flags) : design;
    });
  });
}

/** A tuning from a file is named after it, and the base after its branch or tag. */
function shortNames(
  texts: readonly string[],
  tunings: readonly string[],
  base = '',
  baseId = '',
): ShortNames {
  const typed = texts.map((text) => text.replace(/^(stock,)?@/, ''));
  const brief = typed.map((text) => text.replace(/[^,@]*\/(?=[^,])/g, ''));
  const labels = new Set(brief).size === new Set(typed).size ? brief : typed;
  const names = new Map(
    tunings.flatMap((tuning, index) =>
      texts[index]!.includes('@') ? [[tuning, labels[index]!] as const] : [],
    ),
  );
  return baseId.startsWith(base) ? names : names.set(baseId, base);
}

async function commitsOf(
  { base, server: [server = '.'] = [] }: Flags,
  tunings: readonly string[],
): Promise<Analysis['commits']> {
  if (base === undefined) return undefined;
  if (tunings.length > 1) {
    throw new UsageError('--base compares two commits, so it takes one tuning.');
  }
  return { base: await findCommit(server, base), head: await workingTreeCommit(server) };
}

/** Each also names the defaults of the knobs that vary, so that the first arm's label says what it is. */
function knobValuesOf(workload: Workload, { knob }: Flags): (KnobValues | undefined)[] {
  if (!knob) return [undefined];
  const combinations = knobCombinations(workload, knob);
  const varied = workload.knobs.filter(({ name }) => combinations.some((knobs) => name in knobs));
  return combinations.map((knobs) => ({
    ...Object.fromEntries(varied.map(({ name, values }) => [name, values[0]!])),
    ...knobs,
  }));
}

/** Different requests measure different work, which must not pass for a change in the server. */
async function cautionsOf(
  [first, ...others]: readonly Workload[],
  [base]: readonly Conditions[],
  { path }: Flags,
): Promise<string[]> {
  const differences =
    path === undefined ? others.flatMap((other) => requestDifference(first!, other) ?? []) : [];
  const notices = base ? (await loadWorkload(base)).notices : [];
  return [...differences.map((difference) => `The arms do different work: ${difference}`), ...notices];
}
