import { UsageError } from '../../../errors';
import type { Testbed } from '../../../measure/testbed';
import type { TrialSpec } from '../../../measure/trial';
import { findTweak, LADDERS, parseTuning, type Risk, RISKS, TWEAKS } from '../../../tuning';
import type { Method, Slo, TuneDesign } from '../../design';
import { POLLING_GROUP, tweakNameOf, withTweaks, wordsOf } from '../../search/tweak-lists';
import { SEARCH_REBOOT_SHARE, secondsOfTrial } from '../../runner/pace';
import { leastTrials, thoroughTrials } from './budget';

export interface SearchRequest {
  readonly base: TrialSpec;
  readonly maxRisk: Risk;
  /** Default: enough for a thorough search. */
  readonly budgetSeconds?: number;
  /** Default: the ladders' tweaks that take no value and are within the risk. */
  readonly tweaks?: readonly string[];
  /** Widens the default to the whole catalogue. */
  readonly all?: boolean;
  readonly slo?: Slo;
}

export function tuneDesign(request: SearchRequest, method: Method, testbed: Testbed): TuneDesign {
  const { base, maxRisk, slo } = request;
  const { lab } = testbed.description;
  const needsBoot = (tweak: string): boolean =>
    testbed.bootGroup(withTweaks(base.tuning, [tweak])) !== testbed.bootGroup(base.tuning);
  const tweaks = candidatesOf(request);
  const plan = { ...method, base, slo, groups: groupsOf(tweaks, needsBoot) };

  const booting = tweaks.some(needsBoot) ? SEARCH_REBOOT_SHARE * lab.rebootSeconds : 0;
  const pace = secondsOfTrial(base.shape, lab) + booting;
  const leastSeconds = leastTrials(plan) * pace;
  const budgetSeconds = request.budgetSeconds ?? thoroughTrials(plan) * pace;
  if (budgetSeconds < leastSeconds) {
    throw new UsageError(
      `This search takes at least ${Math.ceil(leastSeconds / 60)} minutes here. ` +
        'Raise --budget, or shorten --duration.',
    );
  }
  const budgetTrials = Math.round(budgetSeconds / pace);
  return {
    ...plan,
    kind: 'tune',
    title: `The best tuning, from ${base.tuning}`,
    maxRisk,
    budgetTrials,
    budgetSeconds,
  };
}

function candidatesOf({ base, maxRisk, tweaks, all }: SearchRequest): string[] {
  const riskOf = (tweak: string): Risk => findTweak(tweakNameOf(tweak)).risk;
  const isAllowed = (tweak: string): boolean => RISKS.indexOf(riskOf(tweak)) <= RISKS.indexOf(maxRisk);
  const risky = tweaks?.find((tweak) => !isAllowed(tweak));
  if (risky) {
    throw new UsageError(
      `${risky} carries a risk to ${riskOf(risky)}. Drop it, or add --max-risk ${riskOf(risky)}.`,
    );
  }
  const onLadders = LADDERS.flatMap(({ stages }) => stages).flatMap((stage) => stage.tweaks);
  const usual = TWEAKS.filter(({ name, takes }) => !takes && (all || onLadders.includes(name)));
  const inBase = wordsOf(parseTuning(base.tuning));
  const candidates = (tweaks ?? usual.map(({ name }) => name)).filter(
    (tweak) => isAllowed(tweak) && !inBase.includes(`+${tweak}`),
  );
  if (candidates.length > 0) return candidates;
  throw new UsageError(`The tuning "${base.tuning}" already has every tweak to try. Start from stock.`);
}

/** Three that need each other would seldom be on at once; boot-time tweaks apart would cost a reboot a trial. */
function groupsOf(tweaks: readonly string[], needsBoot: (tweak: string) => boolean): string[][] {
  const booting = tweaks.filter(needsBoot);
  const polling = tweaks.filter((tweak) => POLLING_GROUP.includes(tweak) && !booting.includes(tweak));
  const single = tweaks.filter((tweak) => !booting.includes(tweak) && !polling.includes(tweak));
  return [...single.map((tweak) => [tweak]), polling, booting].filter((group) => group.length > 0);
}
