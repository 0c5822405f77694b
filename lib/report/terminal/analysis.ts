import type { Analysis } from '../../experiment';
import { caveatSections, mainCaveats } from '../content/caveats';
import { profileSummary } from '../content/profile';
import { alertsOf, provenanceOf } from '../content/provenance';
import { drawExhibits } from '../exhibits';
import { NO_PROFILES, type Profiles } from '../profiles';
import { abridge, drawBody, drawSection, paragraph } from './sections';

/** The answer, one table, and the warnings that change the reading. `verbose` prints everything. */
export function renderTerminal(
  analysis: Analysis,
  profiles: Profiles = NO_PROFILES,
  { verbose = false } = {},
): string {
  const { sections, routes } = drawExhibits(analysis);
  const alerts = alertsOf(analysis).map((alert) => paragraph(alert, 'yellow'));
  const body = verbose
    ? [...sections, ...profileSummary(analysis, profiles), ...caveatSections(analysis, profiles)].map(
        drawSection,
      )
    : [
        ...abridge([...sections.slice(0, 1), ...(routes ? [routes] : [])]).map(drawBody),
        ...profileSummary(analysis, profiles).map(drawSection),
        drawBody({ items: mainCaveats(analysis, profiles) }),
      ];
  const more = verbose ? '' : ' --verbose prints the rest.';
  return [
    [paragraph(analysis.answer, 'bold'), ...alerts].join('\n'),
    ...body,
    paragraph(provenanceOf(analysis) + more, 'dim'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
