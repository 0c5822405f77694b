// The journals and their figures were written by the first release, on the simulated lab.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { analyse, openResults } from '../../../lib/experiment';
import { resumeExperiment } from '../../../lib/experiment/runner/experiment';
import { scratchFolders } from '../../rigs/command';
import { simulatedLab } from '../../rigs/simulated-lab';

const scratch = scratchFolders();
const fixture = (name) => readFileSync(join(__dirname, 'first-release', name));
const FIGURES = JSON.parse(fixture('figures.json').toString());

function folderOf(name, share = 1) {
  const lines = gunzipSync(fixture(`${name}.jsonl.gz`))
    .toString()
    .trim()
    .split('\n');
  const dir = scratch();
  writeFileSync(
    join(dir, 'journal.jsonl'),
    `${lines.slice(0, Math.ceil(share * lines.length)).join('\n')}\n`,
  );
  return dir;
}

function figuresOf({ comparisons, tune, sweep }) {
  const rounded = (value) => (value === null ? null : Number(value.toFixed(6)));
  return {
    comparisons: comparisons.map(({ phase, label, verdict, ratio, low, high }) =>
      [phase, label, verdict, ...[ratio, low, high].map(rounded)].join(' ').trim(),
    ),
    ...(tune && {
      winner: tune.winner,
      kept: tune.decisions.filter(({ kept }) => kept).map(({ tweak }) => tweak),
      ceilings: tune.ceilings.map(({ tweak, ratio }) => `${tweak} ${rounded(ratio)}`),
    }),
    ...(sweep && { highestRates: sweep.curves.map(({ highestRate }) => highestRate) }),
  };
}

test.each(Object.keys(FIGURES))('the journal of %s gives the same figures', (name) => {
  expect(figuresOf(analyse(openResults(folderOf(name))))).toEqual(FIGURES[name]);
});

test.each([
  [
    'tune',
    { gains: { xps: 1.1, 'no-pti': 1.05 }, unsupported: ['noqueue'], reboots: true },
    'Use stock,+xps,+no-pti:',
  ],
  ['tune-slo', { gains: { xps: 1.2 } }, 'Use stock,+xps:'],
  ['sweep', { gains: { xps: 1.2 } }, 'At 4 it serves up to 7'],
  [
    'ablate',
    { gains: { xps: 1.1 }, unsupported: ['irq-affinity'] },
    'Alone, the tweaks shown to help are 1 of 3 (xps)',
  ],
])('the journal of %s resumes, and keeps its trials', async (name, lab, answer) => {
  for (const share of [0.3, 0.7]) {
    const dir = folderOf(name, share);
    const { trials } = openResults(dir);
    const results = await resumeExperiment(dir, { testbed: simulatedLab({ noise: 0.002, ...lab }) });
    expect(results.trials.slice(0, trials.length)).toEqual(trials);
    expect(results.trials.length).toBeLessThan((2 * trials.length) / share);
    expect(analyse(results).answer).toContain(answer);
  }
});
