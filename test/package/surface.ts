import { join } from 'node:path';
import * as exported from '../../lib';
import { buildProgram } from '../../lib/cli/main';
import { armsOf } from '../../lib/experiment/arms';
import { SETTING_TYPES } from '../../lib/labs/aws-shape/settings';
import { search } from '../experiment/tune/searching';
import { labTemplate } from '../rigs/aws/synth';
import { tunelab } from '../rigs/command';
import { CONDITIONS, methodWith, simulate, simulatedLab } from '../rigs/simulated-lab';

/** Each field's path, with `[]` for an array's items. */
function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (value === null || typeof value !== 'object') return [path];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

const line = (words) => [...new Set(words)].sort().join(' ');

async function jsonFields(...args) {
  const { stdout, stderr } = await tunelab([...args, '--json']);
  const document = JSON.parse(stdout);
  if (document.error) throw new Error(stderr);
  return line(fieldsOf(document));
}

/** A search that finds a winner has other fields than one that does not. */
async function searchFields() {
  const tuneWith = async (gains) =>
    exported.analyse(await search({ gains }, { tweaks: ['xps', 'reno'] })).tune;
  return line([await tuneWith({ xps: 1.2 }), await tuneWith({})].flatMap((tune) => fieldsOf(tune, '.tune')));
}

async function sweepFields() {
  const curves = armsOf([{ ...CONDITIONS, tuning: '0' }]);
  const design = {
    ...methodWith(),
    kind: 'sweep',
    title: '',
    curves,
    slo: { percentile: 'p99', limitUs: 1000 },
  };
  return line(fieldsOf(exported.analyse(await simulate(design, simulatedLab())).sweep, '.sweep'));
}

/** All that a program may be written against: by heading, names between spaces. */
export async function readSurface(scratch) {
  const { commands } = await buildProgram(() => true);
  const { Parameters, Outputs } = labTemplate();
  const flagsOf = ({ options }) => line(options.flatMap(({ short, long }) => [short, long].filter(Boolean)));
  return {
    exports: line(Object.keys(exported)),
    tweaks: line(exported.TWEAKS.map(({ name }) => name)),
    stages: line(
      exported.LADDERS.flatMap(({ name, stages }) => stages.map((stage) => `${name}:${stage.name}`)),
    ),
    parameters: line(Object.keys(Parameters).filter((name) => !/^(Ssm|Bootstrap)/.test(name))),
    outputs: line(Object.keys(Outputs)),
    context: line([...Object.keys(SETTING_TYPES), 'stage']),
    ...Object.fromEntries(commands.map((command) => [`tunelab ${command.name()}`, flagsOf(command)])),
    'JSON of tweaks': await jsonFields('tweaks'),
    'JSON of plan': await jsonFields('plan', '9'),
    'JSON of export': await jsonFields('export', '9', '--allow-security-risks', '--out', scratch()),
    'JSON of an experiment': line(
      fieldsOf(
        exported.analyse(exported.openResults(join(__dirname, '../experiment/journal/fixtures/format-1'))),
      ),
    ),
    'JSON of tune': await searchFields(),
    'JSON of sweep': await sweepFields(),
  };
}
