import type { Diagnosed, LiveFinding } from '../../measure/diagnosis';
import { functionSection } from '../content/functions';
import { isEmpty } from '../content/section';
import { printable } from '../terminal/control-codes';
import { drawBody, drawSection, paragraph, width } from '../terminal/sections';
import { paint, wrap } from '../terminal/table';
import { answerOf, ceilingLineOf, notesOf, overheadSection, processSection, provenanceOf } from './content';

const MOST_ROWS = 5;
const INDENT = '   ';

export function diagnosisText({ diagnosis, profile }: Diagnosed): string {
  const tables = [
    processSection(diagnosis, MOST_ROWS),
    overheadSection(diagnosis),
    functionSection(profile?.stacks ?? [], MOST_ROWS),
  ];
  return [
    `${paragraph(answerOf(diagnosis), 'bold')}\n${wrap(ceilingLineOf(diagnosis), width())}`,
    ...diagnosis.findings.map(drawFinding),
    ...tables.filter((table) => !isEmpty(table)).map(drawSection),
    drawBody({ items: notesOf(diagnosis) }),
    paragraph(provenanceOf(diagnosis), 'dim'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function drawFinding({ id, summary, fix, command }: LiveFinding, index: number): string {
  const indented = (text: string): string =>
    wrap(printable(text), width() - INDENT.length).replace(/^/gm, INDENT);
  return [
    paint('yellow', `${index + 1}. ${id}`),
    indented(summary),
    indented(`Fix: ${fix}`),
    indented('To see whether it works:'),
    // Never wrapped, so that it can be pasted.
    `${INDENT}  ${paint('cyan', printable(command))}`,
  ].join('\n');
}
