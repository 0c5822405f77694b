import type { Testbed } from '../../measure/testbed';
import { sum } from '../../sum';
import type { History } from '../history';
import { typeOf } from '../types';
import { secondsOfTrial } from './pace';
import { needsReboot, nextAttempt, scheduleOf } from './schedule';

export { SEARCH_REBOOT_SHARE, secondsOfTrial } from './pace';

/** What is left of an experiment, before any retry or build. */
export interface Forecast {
  readonly trials: number;
  readonly reboots: number;
  readonly seconds: number;
  /** US dollars; null on a lab that is free, or whose price is unknown. */
  readonly cost: number | null;
  /** A search decides as it goes, so its figures are ceilings. */
  readonly atMost: boolean;
}

export function forecast(history: History, testbed: Testbed): Forecast {
  const { design, lab } = history;
  const bootGroupOf = (tuning: string): string => testbed.bootGroup(tuning);
  const phase = history.phases.at(-1) ?? typeOf(design).nextPhase(design, history);
  const blocks = (phase ? scheduleOf(phase, design, bootGroupOf) : [])
    .map((block) => ({ ...block, slots: block.slots.filter((slot) => nextAttempt(slot, history)) }))
    .filter((block) => block.slots.length > 0);

  const found = bootGroupOf(testbed.description.status.tuning);
  const groups = [found, ...blocks.map((block) => block.bootGroup)];
  const restoring = groups.at(-1) === found ? 0 : 1;
  const slots = blocks.flatMap((block) => block.slots);
  const pending = {
    trials: slots.length,
    reboots: blocks.filter((block, index) => needsReboot(block, groups[index] ?? null)).length + restoring,
    seconds: sum(slots.map((slot) => secondsOfTrial(slot.arm.spec.shape, lab))),
  };
  const later = typeOf(design).laterWork?.(design, history, pending, testbed);
  const reboots = pending.reboots + (later?.reboots ?? 0);
  const seconds = pending.seconds + (later?.seconds ?? 0) + reboots * lab.rebootSeconds;
  return {
    trials: pending.trials + (later?.trials ?? 0),
    reboots,
    seconds,
    cost: lab.pricePerHour === null ? null : (lab.pricePerHour * seconds) / 3600,
    atMost: Boolean(later?.trials) || design.kind === 'ablate',
  };
}
