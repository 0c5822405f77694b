import type { Diagnosed, LiveFinding } from '../../measure/diagnosis';
import { counterCharts } from '../charts/counters';
import { functionSection } from '../content/functions';
import type { Section } from '../content/section';
import { packProfiles } from '../flame/pack';
import { drawFlameSection } from '../html/flame-section';
import { drawPage } from '../html/page';
import { drawCharts, drawSection, prose } from '../html/section';
import { type Content, markup } from '../markup';
import * as content from './content';

const TOP_FUNCTIONS = 12;

export function diagnosisHtml({ diagnosis, profile }: Diagnosed): string {
  const { host, port, findings, series } = diagnosis;
  const flames =
    profile && packProfiles([{ arm: { label: host }, stacks: profile.stacks, cpuUsPerRequest: null }]);
  const chapters = [
    {
      id: 'findings',
      title: 'Findings',
      content: [
        markup`<p>${content.ceilingLineOf(diagnosis)}</p>`,
        findings.map(drawFinding),
        drawSection({ title: 'Notes', items: content.notesOf(diagnosis) }),
      ],
    },
    {
      id: 'cpu',
      title: 'Where the time goes',
      content: [
        drawTables(
          content.processSection(diagnosis),
          functionSection(profile?.stacks ?? [], TOP_FUNCTIONS),
          content.overheadSection(diagnosis),
        ),
        flames && drawFlameSection(flames),
      ],
    },
    {
      id: 'counters',
      title: 'Counters over time',
      content: [
        drawCharts(counterCharts(series, `Watched on ${host}.`)),
        drawSection(content.cpuSection(diagnosis)),
      ],
    },
  ];
  const heading = {
    title: `Diagnosis of port ${port}`,
    origin: `watched on ${host}`,
    answer: content.answerOf(diagnosis),
    alerts: [],
    provenance: content.provenanceOf(diagnosis),
    footer: 'tunelab diagnose sent no load and changed no setting.',
  };
  return drawPage(heading, chapters, flames !== undefined);
}

function drawFinding({ id, summary, fix, command }: LiveFinding, index: number): Content {
  return markup`<h3>${index + 1}. ${id}</h3>
    <p class="alert">${summary}</p>
    <p><b>Fix:</b> ${prose(fix)} To see whether it works:</p>
    <pre>${command}</pre>`;
}

function drawTables(...sections: Section[]): Content {
  return markup`<div class="tables">${sections.map(drawSection)}</div>`;
}
