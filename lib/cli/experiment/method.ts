// How long an experiment runs and what it judges, from its flags.
import { randomInt } from 'node:crypto';
import { DEFAULT_MARGIN, type Method, type Stopping } from '../../experiment';
import { MOST_ROUNDS } from '../../experiment/verdict/budget';
import { matchName } from '../../tuning';
import { BUILT_IN_SERVERS } from '../../workload';
import { type ExperimentFlags, HORIZON_SECONDS, LARGEST_SEED } from './options';

/** With its start and its report, a local comparison ends within a minute and a half. */
const USUAL_SECONDS = 78;
/** A margin that the user gave is often a narrow one. */
const USUAL_SECONDS_WITH_MARGIN = 108;
/** For slow starts, a noisy machine and long rounds. */
const LONGEST_LOCAL_SECONDS = 600;
/** Other labs take longer to start a round, and may reboot. */
const REMOTE_BUDGET_FACTOR = 6;
/** However slow the rounds, a budget that the user did not set allows this many. */
const LEAST_DEFAULT_ROUNDS = 4;
/** See lib/experiment/statistics/anytime.ts. */
const PRECISION = 0.02;

/** What an experiment does without `--rounds` and `--budget`: a number of rounds, or a way to stop. */
export type DefaultLength =
  | number
  | (Pick<Stopping, 'budgetSeconds' | 'precise'> & {
      readonly remote?: Pick<Stopping, 'budgetSeconds' | 'leastRounds'>;
    });

export function methodOf(
  flags: ExperimentFlags,
  length: DefaultLength = {
    budgetSeconds: flags.margin === undefined ? USUAL_SECONDS : USUAL_SECONDS_WITH_MARGIN,
  },
): Method {
  return {
    metric: flags.metric ?? 'auto',
    margin: flags.margin ?? DEFAULT_MARGIN,
    ...lengthOf(flags, length),
    autoDuration: flags.duration === undefined,
    horizonSeconds: horizonOf(flags),
    seed: flags.seed ?? randomInt(LARGEST_SEED),
    protocol: 'shuffled',
    profile: flags.profile ?? false,
    profilesDifferences: flags.profile === undefined,
  };
}

/** The built-in servers are known to be steady. Outside a gate, a length that the user gave is kept to. */
function horizonOf({
  horizon,
  server = [],
  gate,
  rounds,
  duration,
  budget = Infinity,
}: ExperimentFlags): number | undefined {
  if (horizon !== undefined) return horizon || undefined;
  if (server.every((given) => matchName(given, BUILT_IN_SERVERS))) return undefined;
  const isFixed = rounds !== undefined || duration !== undefined || budget < 2 * HORIZON_SECONDS;
  return gate || !isFixed ? HORIZON_SECONDS : undefined;
}

function lengthOf(
  { rounds, budget, lab }: ExperimentFlags,
  length: DefaultLength,
): Pick<Method, 'rounds' | 'stopping'> {
  if (rounds !== undefined || typeof length === 'number') {
    if (budget === undefined) return { rounds: rounds ?? (length as number) };
    return { rounds: rounds ?? MOST_ROUNDS, stopping: { budgetSeconds: budget } };
  }
  const { remote, ...own } = length;
  const usual =
    lab === 'local'
      ? {
          usualSeconds: length.budgetSeconds,
          budgetSeconds: Math.max(LONGEST_LOCAL_SECONDS, 2 * length.budgetSeconds),
        }
      : (remote ?? { budgetSeconds: length.budgetSeconds * REMOTE_BUDGET_FACTOR });
  const limit =
    budget === undefined ? { leastRounds: LEAST_DEFAULT_ROUNDS, ...usual } : { budgetSeconds: budget };
  return { rounds: MOST_ROUNDS, stopping: { ...own, ...limit, whenDecided: true, precision: PRECISION } };
}
