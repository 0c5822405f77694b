import type { Command } from 'commander';
import { UsageError } from '../../common/errors';
import type { Method } from '../../experiment';
import { LEAST_BOOTS } from '../../experiment/runner/passes';
import { ladderDesign, onEveryMachine } from '../../experiment/types/ladder/design';
import { parseCpuList } from '../../labs/cpu-list';
import type { TestbedDescription } from '../../measure/testbed';
import { EXTREME, findLadder, type Ladder, LADDERS, type Topology } from '../../tuning';
import { runAndReport } from '../experiment/run';
import { allConditions, clientCount, onlyOne } from '../experiment/conditions';
import { type DefaultLength, methodOf } from '../experiment/method';
import { addExperimentOptions, type ExperimentFlags } from '../experiment/options';

/**
 * A ladder asks how much each stage gains, not only whether. Locally it ends within a minute and a half, and on
 * AWS within 25 minutes for each kind of server.
 */
export const lengthOn = (machines: number): DefaultLength => ({
  budgetSeconds: 85,
  precise: true,
  remote: { budgetSeconds: 1400 * machines, leastRounds: LEAST_BOOTS },
});
const ARTICLE_RUNS = 3;
const ARTICLE_TIMES = { duration: 10, warmup: 2 };

interface Flags extends ExperimentFlags {
  readonly stages?: string;
  readonly article?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[ladder]', LADDERS.map(({ name }) => name).join(', '), EXTREME.name)
    .option('--stages <list>', 'measure only these stages, such as 0-4 or 0,5,9')
    .option(
      '--article',
      "follow the article's protocol: in order, the median of three 10 s runs, no intervals",
    );
  addExperimentOptions(command).action(async (name: string, flags: Flags) => {
    if (flags.article && flags.budget !== undefined) {
      throw new UsageError('--article makes a fixed number of runs, so it takes no --budget. Use --rounds.');
    }
    const ladder = findLadder(name);
    const stages = flags.stages === undefined ? undefined : stageNumbers(flags.stages, ladder);
    const methodOn = (machines: number): Method =>
      flags.article
        ? {
            ...methodOf(flags, ARTICLE_RUNS),
            protocol: 'article',
            autoDuration: false,
            horizonSeconds: undefined,
          }
        : methodOf(flags, lengthOn(machines));
    const load = {
      ...(flags.article && ARTICLE_TIMES),
      server: ladder.server === undefined ? undefined : [ladder.server],
      connections: ladder.connections,
      ...flags,
    };
    await runAndReport(command, async ({ description }) => {
      const machines = await allConditions(load, description);
      onlyOne(machines);
      const method = methodOn(machines.length);
      const climb = { stages, available: sizeOf(description) };
      return onEveryMachine(machines.map((conditions) => ladderDesign(ladder, conditions, method, climb)));
    });
  });
}

function sizeOf(testbed: TestbedDescription): Topology {
  const [server] = Object.values(testbed.hosts);
  return { clients: clientCount(testbed), interfaces: server?.interfaces?.split(/[ ,]+/).length ?? 1 };
}

function stageNumbers(text: string, { name, stages }: Ladder): number[] {
  const numbers = parseCpuList(text);
  if (numbers?.every((number) => number < stages.length)) return numbers;
  throw new UsageError(
    `--stages ${text}: the ladder "${name}" has stages 0 to ${stages.length - 1}. Write a list such as 0-2,4.`,
  );
}
