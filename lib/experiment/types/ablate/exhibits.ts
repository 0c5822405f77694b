import type { Comparison, Findings } from '../../analysis/types';
import type { Exhibit } from '../../exhibit';

/** Each tweak's two comparisons side by side, or a row for each combination of a group. */
export function ablationExhibits({ arms, comparisons }: Findings): Exhibit[] {
  const inRole = (role: Comparison['role']): Comparison[] => comparisons.filter((each) => each.role === role);
  if (inRole('interaction').length > 0) {
    return [
      { show: 'arms', arms, comparisons: inRole('combination') },
      {
        show: 'comparisons',
        title: 'Together, beyond their separate gains',
        comparisons: inRole('interaction'),
      },
    ];
  }
  const removed = inRole('removed');
  const rows = inRole('added')
    .map((alone, index) => ({ alone, last: removed[index] }))
    .sort((a, b) => Number(a.alone.unchanged) - Number(b.alone.unchanged));
  const columns = [
    { title: 'Tweak', cells: rows.map(({ alone }) => alone.label) },
    { title: 'Added alone to the base', comparisons: rows.map(({ alone }) => alone) },
    { title: 'Added last, to all the others', comparisons: rows.map(({ last }) => last) },
  ];
  return [
    { show: 'table', title: "Each tweak's effect", columns },
    { show: 'arms', arms, comparisons: [] },
  ];
}
