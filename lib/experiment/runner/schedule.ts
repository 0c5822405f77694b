import type { Arm, Design, Phase } from '../design';
import type { History } from '../history';
import { shuffled } from '../statistics';

/** An invalid trial is tried this often in its round. */
const MAX_ATTEMPTS = 3;
/** An arm that has never been valid is given up after two rounds' worth of attempts. */
const HOPELESS_ATTEMPTS = 2 * MAX_ATTEMPTS;
export const PROFILE_ROUND = 0;

/** One trial to be made, retries aside. */
export interface Slot {
  readonly arm: Arm;
  readonly round: number;
}

/** Trials that share a boot. */
export interface Block {
  readonly bootGroup: string;
  /** Boots even when the host is already in this group, so that each round samples a new boot. */
  readonly freshBoot: boolean;
  readonly slots: readonly Slot[];
}

export type BootGroupOf = (tuning: string) => string;

/** The whole order of a phase. It depends only on the seed, so it is the same after a resume. */
export function scheduleOf(phase: Phase, design: Design, bootGroupOf: BootGroupOf): Block[] {
  const arms = phase.arms.filter((arm) => !arm.stage?.needs);
  const rounds = Array.from({ length: phase.rounds }, (_, index) => index + 1);
  const profiles = (group: readonly Arm[]): Slot[] =>
    phase.profile ? group.map((arm) => ({ arm, round: PROFILE_ROUND })) : [];

  if (design.protocol === 'article') {
    return arms.map((arm) => ({
      bootGroup: bootGroupOf(arm.spec.tuning),
      freshBoot: false,
      slots: [...rounds.map((round) => ({ arm, round })), ...profiles([arm])],
    }));
  }

  const groups = groupByBoot(arms, bootGroupOf);
  return rounds.flatMap((round) => {
    const key = `${design.seed}/${phase.name}/${round}`;
    return shuffled(groups, key).map(([bootGroup, group]) => ({
      bootGroup,
      freshBoot: groups.length > 1,
      slots: [
        ...shuffled(group, `${key}/${bootGroup}`).map((arm) => ({ arm, round })),
        // Profiles come last in the last round's boots, where they cost no reboot and disturb no score.
        ...(round === phase.rounds ? profiles(group) : []),
      ],
    }));
  });
}

function groupByBoot(arms: readonly Arm[], bootGroupOf: BootGroupOf): [string, Arm[]][] {
  const groups = new Map<string, Arm[]>();
  for (const arm of arms) {
    const name = bootGroupOf(arm.spec.tuning);
    groups.set(name, [...(groups.get(name) ?? []), arm]);
  }
  return [...groups];
}

export function needsReboot(block: Block, currentGroup: string | null): boolean {
  return block.freshBoot || block.bootGroup !== currentGroup;
}

/** The number of the slot's next attempt, or null when it needs no more. */
export function nextAttempt({ arm, round }: Slot, history: History): number | null {
  const all = history.attempts(arm.id);
  const own = all.filter((trial) => trial.round === round);
  if (own.length >= MAX_ATTEMPTS || own.some((trial) => trial.result.valid)) return null;
  if (all.length >= HOPELESS_ATTEMPTS && !all.some((trial) => trial.result.valid)) return null;
  return repeatsAnEnd(arm, history) ? null : own.length + 1;
}

/** In an ablation, a part that changes nothing on this lab leaves the base or the full set as it was. */
function repeatsAnEnd(arm: Arm, history: History): boolean {
  if (history.design.kind !== 'ablate') return false;
  const contrasts = history.phases.at(-1)?.contrasts ?? [];
  if (contrasts.some(({ role }) => role === 'interaction')) return false;
  return contrasts.some(
    ({ role, from, to }) =>
      ((role === 'added' && to === arm.id) || (role === 'removed' && from === arm.id)) &&
      history.readSame(from, to),
  );
}
