import {
  type Ladder,
  LADDERS,
  type Setting,
  type Stage,
  stageTuning,
  type Tweak,
  TWEAKS,
  valueText,
} from '../../lib/tuning';

const INTRODUCTION = `# Stages and tweaks

<!-- Made from lib/tuning by \`npm run docs\`. Edit the catalogue, not this page. -->

A tuning starts from a stage or from \`stock\`, then turns tweaks on and off. Later words win, and case and
spaces don't matter. \`tunelab plan TUNING\` shows every setting that it would write.

| Tuning | Means |
| --- | --- |
| \`stock\` | The host as it was found |
| \`5\`, \`locality\` | Stages 0 to 5 on, and the later ones forced off, even where the OS ships them on |
| \`9,-noqueue\`, \`9,-mitigations\` | Stage 9 without one tweak, or without one stage |
| \`stock,+busy-poll,+rps=7\` | Only these two |
| \`million:7\` | A stage of another ladder |
| \`stock,+net.ipv4.tcp_fastopen=3\` | [Any setting](engine.md#your-own-settings), in the catalogue or not |

Every figure on this page is its source's own, from another machine. [The engine](engine.md) says how
settings are written, and what each lab can do.`;

const NOT_TWEAKS = `The article also tried these, which no setting here expresses: other compilers and flags, \`writev\`, a larger
\`maxevents\`, \`SO_PRIORITY\`, \`TCP_NODELAY\`, real-time scheduling, rebuilding the ENA driver,
unloading the VLAN module, \`tcp_mem\`, newer kernels (deploy one with \`-c kernel=\`), and running outside Docker.`;

/** The text of docs/stages.md. */
export function stagesPage(): string {
  const inLadder = (tweak: Tweak): boolean =>
    LADDERS.some(({ stages }) => stages.some(({ tweaks }) => tweaks.map(nameOf).includes(tweak.name)));
  const blocks = [
    INTRODUCTION,
    ...LADDERS.flatMap(ladderSection),
    '## Tweaks of the ladders',
    ...TWEAKS.filter(inLadder).flatMap(tweakSection),
    '## Other tweaks',
    NOT_TWEAKS,
    ...TWEAKS.filter((tweak) => !inLadder(tweak)).flatMap(tweakSection),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function ladderSection(ladder: Ladder): string[] {
  const head = ['Tuning', 'Stage', 'Turns on', ...(ladder.publishedOn ? ['Published req/s'] : [])];
  const rows = ladder.stages.map((stage, number) => [
    code(stageTuning(ladder, number)),
    stage.name,
    turnsOn(stage),
    ...(stage.published ? [Math.round(stage.published.requestsPerSecond).toLocaleString('en-US')] : []),
  ]);
  const machine = ladder.publishedOn ? ` Published for ${ladder.publishedOn}.` : '';
  return [
    `## Ladder ${code(ladder.name)}`,
    `${ladder.summary} Source: ${ladder.source}.${machine}`,
    [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
  ];
}

function turnsOn({ tweaks, topology, buildsOn }: Stage): string {
  const base = buildsOn === undefined ? '' : `, on top of stage ${buildsOn}`;
  if (tweaks.length > 0) return tweaks.map((word) => `[${word}](#${nameOf(word)})`).join(', ') + base;
  return `Needs ${code(`clients=${topology?.clients}`)} and ${code(`interfaces=${topology?.interfaces}`)}`;
}

function tweakSection(tweak: Tweak): string[] {
  const facts = [
    tweak.takes && `Value: ${tweak.takes.expected}.`,
    `On: ${listOf(tweak.on)}.`,
    `Off: ${tweak.off.length > 0 ? listOf(tweak.off) : 'as the host had it'}.`,
    `Risk: ${tweak.risk}. ${tweak.caution ?? ''}`.trim(),
    tweak.needsReboot && 'Takes a reboot.',
    tweak.requires && `Requires ${tweak.requires.map(code).join(' and ')}.`,
    tweak.conflicts && `Conflicts with ${tweak.conflicts.map(code).join(' and ')}.`,
    tweak.published && `Published: ${tweak.published}.`,
  ];
  const list = facts.filter(Boolean).map((fact) => `- ${fact}`);
  return [`### ${tweak.name}`, `${tweak.does} ${tweak.why}`, list.join('\n')];
}

const listOf = (settings: readonly Setting[]): string =>
  settings.map((setting) => code(`${setting.kind} ${setting.key} ${valueText(setting)}`)).join(', ');
const nameOf = (word: string): string => word.replace(/=.*/, '');
const code = (text: string): string => `\`${text}\``;
