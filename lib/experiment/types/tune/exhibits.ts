import type { Findings } from '../../analysis/types';
import type { Exhibit } from '../../exhibit';

const KEPT = { text: 'kept', tone: 'good' } as const;
const LEFT_OUT = { text: 'left out', tone: 'quiet' } as const;

/** Why each candidate was kept or left out, and then the checks of the best set. */
export function searchExhibits({ tune, sweep, arms }: Findings): Exhibit[] {
  const { decisions = [], confirmation, lowLoad } = tune ?? {};
  const columns = [
    { title: 'Candidate', cells: decisions.map(({ tweak }) => tweak) },
    { title: 'Outcome', cells: decisions.map(({ kept }) => (kept ? KEPT : LEFT_OUT)) },
    { title: 'Why', cells: decisions.map(({ reason }) => reason) },
  ];
  const exhibits: Exhibit[] = [{ show: 'table', title: 'Decisions', columns }];
  if (confirmation) {
    const pair = arms.filter(({ phase }) => phase === confirmation.phase);
    exhibits.push({ show: 'arms', arms: pair, comparisons: [confirmation] });
  }
  if (sweep) exhibits.push({ show: 'curves' });
  if (lowLoad) exhibits.push({ show: 'comparisons', title: 'At low load', comparisons: [lowLoad] });
  return exhibits;
}
