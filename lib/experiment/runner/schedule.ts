import { shuffled } from '../../common/shuffled';
import { sum } from '../../common/sum';
import type { RoundOptions } from '../../measure/testbed';
import type { TrialSpec } from '../../measure/trial';
import { causesOf } from '../causes';
import { differencesOf } from '../causes/differences';
import type { Arm, Phase } from '../design';
import type { History } from '../history';
import type { RoundKind, TrialRecord } from '../journal/records';
import { typeOf } from '../types';
import { metricFor } from '../verdict/choice-of-metric';
import { isLostUnlessCold, longerBySeconds } from '../verdict/stopping';
import { type Boots, passesOf, plannedRounds } from './passes';

/** A trial that the lab spoiled is tried this often in its round. */
const MAX_ATTEMPTS = 3;
export const PROFILE_ROUND = 0;
/**
 * Compared arms are profiled on a second start, in reverse order, if the first was brief. Where it has explained
 * nothing, as on a busy machine, it may have taken longer.
 */
const PROFILE_AGAIN_WITHIN_SECONDS = { usually: 12, unexplained: 30 };

/** The arms of one round that share a boot of one host, and so go to the testbed together. */
export interface Batch {
  readonly round: number;
  readonly arms: readonly Arm[];
  readonly bootGroup: string;
  /** Boots even when the host is already in this group, so that each round samples a new boot. */
  readonly freshBoot: boolean;
}

export type BootGroupOf = (tuning: string) => string;

/** The order depends on the seed and on the boot group that was `found`, which a last round ends in. */
export function batchesOf(
  phase: Phase,
  round: number,
  history: History,
  bootGroupOf: BootGroupOf,
  found?: string | null,
): Batch[] {
  const { protocol, seed } = history.design;
  const withProfiles = (batch: Batch): Batch[] =>
    // In the last round's boots, profiles cost no reboot and disturb no score.
    phase.profile && !phase.horizonSeconds && batch.round === phase.rounds
      ? [batch, { ...batch, round: PROFILE_ROUND, freshBoot: false }]
      : [batch];

  if (protocol === 'article') {
    // Each arm's runs come back to back, so the first round holds them all.
    const rounds = Array.from({ length: round === 1 ? phase.rounds : 0 }, (_, index) => index + 1);
    return measuredArms(phase, history).flatMap((arm) =>
      rounds.flatMap((each) =>
        withProfiles({ round: each, arms: [arm], bootGroup: bootGroupOf(arm.spec.tuning), freshBoot: false }),
      ),
    );
  }
  const groups = groupByBoot(measuredArms(phase, history), bootGroupOf);
  const key = `${seed}/${phase.name}/${round}`;
  const isLast = round === plannedRounds(bootsOf(phase, history, bootGroupOf), phase, history);
  const lateness = ({ bootGroup }: { bootGroup: string }): number => Number(isLast && bootGroup === found);
  return shuffled(groups, key)
    .sort((a, b) => lateness(a) - lateness(b))
    .flatMap(({ bootGroup, machine, arms: group }) => {
      const sharesHost = groups.some((other) => other.machine === machine && other.bootGroup !== bootGroup);
      // Each second round is the one before in reverse, so that no arm is more often the first to start.
      const order = shuffled(group, `${seed}/${phase.name}/${(round + 1) >> 1}/${bootGroup}`);
      const batches = groupBy(round % 2 ? order : order.reverse(), ({ batch = '' }) => batch);
      return batches.flatMap((arms, index) =>
        withProfiles({ round, arms, bootGroup, freshBoot: sharesHost && index === 0 }),
      );
    });
}

/** For a phase that stopped before its last round. */
export function profileBatches(phase: Phase, history: History, bootGroupOf: BootGroupOf): Batch[] {
  const groups = phase.profile ? groupByBoot(measuredArms(phase, history), bootGroupOf) : [];
  return groups.map(({ bootGroup, arms }) => ({ round: PROFILE_ROUND, arms, bootGroup, freshBoot: false }));
}

/** Once the verdicts are in: the arms whose CPU time differs. Only `--profile` spends reboots on them. */
export function explainingBatches(phase: Phase, history: History, bootGroupOf: BootGroupOf): Batch[] {
  const { design, lab } = history;
  if (phase.profile || !design.profilesDifferences || typeOf(design).explainedPhase !== phase.name) return [];
  const arms = measuredArms(phase, history);
  if (lab.emulated || new Set(arms.map(({ spec }) => bootGroupOf(spec.tuning))).size > 1) return [];
  const differing = differencesOf(phase, history).flatMap(({ from, to, cpu }) => (cpu ? [from, to] : []));
  const wanted = new Set(differing.map((arm) => history.measuredAs(arm)));
  return profileBatches(
    { ...phase, profile: true, arms: arms.filter(({ id }) => wanted.has(id)) },
    history,
    bootGroupOf,
  );
}

function bootsOf(phase: Phase, history: History, bootGroupOf: BootGroupOf): Boots {
  return groupByBoot(measuredArms(phase, history), bootGroupOf).map(({ arms }) => arms);
}

function measuredArms({ arms }: Phase, history: History): Arm[] {
  return arms.filter(({ id, stage }) => !stage?.needs && history.measuredAs(id) === id);
}

function groupByBoot(
  all: readonly Arm[],
  bootGroupOf: BootGroupOf,
): { bootGroup: string; machine?: string; arms: Arm[] }[] {
  return groupBy(all, ({ spec }) => `${spec.machine}\n${bootGroupOf(spec.tuning)}`).map((arms) => {
    const { tuning, machine } = arms[0]!.spec;
    return { bootGroup: bootGroupOf(tuning), machine, arms };
  });
}

function groupBy(arms: readonly Arm[], nameOf: (arm: Arm) => string): Arm[][] {
  const names = arms.map(nameOf);
  return [...new Set(names)].map((name) => arms.filter((_, index) => names[index] === name));
}

export function needsReboot(batch: Batch, currentGroup: string | null): boolean {
  return batch.freshBoot || batch.bootGroup !== currentGroup;
}

export function specsOf(arms: readonly Arm[], round: number): TrialSpec[] {
  return arms.map(({ spec }) => (round === PROFILE_ROUND ? { ...spec, profile: true } : spec));
}

export function roundOptionsOf(
  arms: readonly Arm[],
  { round, kind, phase }: { readonly round: number; readonly kind: RoundKind; readonly phase: Phase },
  history: History,
  bootGroupOf: BootGroupOf,
): Omit<RoundOptions, 'seed'> {
  const { autoDuration, protocol } = history.design;
  return {
    autoDuration: phase.autoDuration ?? autoDuration,
    wholeTrialsBecause: protocol === 'article' ? '--article asks for whole trials' : phase.wholeTrialsBecause,
    focus: metricFor(phase, history).endsWith('cpu') ? 'cost' : 'timed',
    horizonSeconds: kind === 'short' ? undefined : phase.horizonSeconds,
    longerBySeconds: kind === 'short' ? undefined : longerBySeconds(phase, history),
    ...(kind === 'horizon' && isLostUnlessCold(phase, history) && { watchesCostOnly: true }),
    paces: arms.map((arm) => history.paceOf(arm)),
    passes: passesOf(arms, round, bootsOf(phase, history, bootGroupOf), phase, history),
  };
}

export function attemptsIn(round: number, arm: Arm, history: History): TrialRecord[] {
  return history.attempts(arm.id).filter((trial) => trial.round === round);
}

/** The arms of the batch to measure next; none when it is done. */
export function pendingArms({ round, arms }: Batch, phase: Phase, history: History): Arm[] {
  if (round === PROFILE_ROUND) return armsToProfile(arms, phase, history);
  const open = arms.filter((arm) => {
    const attempts = attemptsIn(round, arm, history);
    // An arm's own failure counts against it, and a retry would only hide it.
    const hasFailed = attempts.some(({ result }) => result.problems.some(({ blame }) => blame === 'arm'));
    // Under a budget, the next round of turns is as good as this one again.
    const most =
      phase.stopping && attempts.some((trial) => tookTurns(trial) && !trial.roundKind) ? 1 : MAX_ATTEMPTS;
    return !hasFailed && attempts.length < most && !history.isHopeless(arm.id);
  });
  const lacking = open.filter((arm) => !attemptsIn(round, arm, history).some(({ result }) => result.valid));
  // Turns cancel noise only between arms that run together, so those compared with a lacking one run again.
  const linked = linkedTo(lacking, phase, history);
  return open.filter(
    (arm) => lacking.includes(arm) || (linked.has(arm.id) && attemptsIn(round, arm, history).some(tookTurns)),
  );
}

/** Their profiles are paired by attempt, so they start together or not at all. */
function armsToProfile(all: readonly Arm[], phase: Phase, history: History): Arm[] {
  const arms = all.filter(({ id }) => !history.isHopeless(id));
  const attempts = arms.map((arm) => attemptsIn(PROFILE_ROUND, arm, history));
  const withOnly = (count: number): Arm[] => arms.filter((_, index) => attempts[index]!.length === count);
  if (withOnly(0).length > 0) return withOnly(0);
  if (withOnly(1).length === 0) return [];
  const first = attempts.map(([trial]) => trial!);
  const wasSpoiled = first.some(({ result }) => result.problems.some(({ blame }) => blame === 'lab'));
  const { usually, unexplained } = PROFILE_AGAIN_WITHIN_SECONDS;
  const seconds = sum(first.map((trial) => trial.seconds));
  const isWorthRepeating =
    phase.contrasts.length > 0 &&
    arms.length > 1 &&
    first.every(({ result }) => result.functions) &&
    (seconds <= usually ||
      (seconds <= unexplained && causesOf(phase, history).every(({ kind }) => kind === 'process')));
  return wasSpoiled || isWorthRepeating ? withOnly(1).reverse() : [];
}

function tookTurns({ result }: TrialRecord): boolean {
  return result.method?.kind === 'turns';
}

function linkedTo(arms: readonly Arm[], { contrasts }: Phase, history: History): Set<string> {
  const links = contrasts.map(({ from, to }) => [from, to].map((id) => history.measuredAs(id)));
  const linked = new Set(arms.map(({ id }) => id));
  // A set's iterator also visits what is added on the way.
  for (const id of linked)
    for (const link of links) if (link.includes(id)) link.forEach((other) => linked.add(other));
  return linked;
}

/** Reading back finds the arms that change nothing, and makes the builds before the first round. */
export function armsToReadBack({ arms, contrasts, stopping, readBack }: Phase): Arm[] {
  const mayRepeat = (id: string): boolean =>
    contrasts.some(({ role, from, to }) => role !== 'versus' && (from === id || to === id));
  return arms.filter(
    ({ id, stage }) => !stage?.needs && (readBack ?? (stopping !== undefined || mayRepeat(id))),
  );
}
