import { clientPlan, type Plan, planFor, planText, type Tuning } from '../../tuning';
import { checkPins, type Pins } from './pins';

/** The document's name under the source's URL. */
export const DESIRED_STATE_KEY = 'desired-state';
/** The name under the source's URL of the bundle that a new host loads first. */
export const FIRST_BUNDLE_KEY = 'bundle.tar.gz';

const FORMAT = 1;

/** What every host of a lab should be. */
export interface DesiredState {
  /** Names this version of the document. A host converges once for each. */
  readonly generation: string;
  readonly bundle: { readonly url: string; readonly sha256: string };
  readonly tuning: Tuning;
  /** Default: `CLIENT_TUNING`. */
  readonly clientTuning?: string;
  /** `article` builds libreactor and twrk beside the built-in tools, and makes them the defaults. */
  readonly tools: 'article' | 'built-in';
  /** Default: the commits that the bundle names. */
  readonly pins?: Pins;
}

/** Lines of tab-separated fields, so that a host reads it with nothing but awk. */
export function desiredStateText(state: DesiredState): string {
  const { generation, bundle, tuning, clientTuning, tools, pins = {} } = state;
  checkGeneration(generation);
  checkPins(pins);
  const rows = [
    ['format', FORMAT],
    ['generation', generation],
    ['bundle', bundle.url],
    ['sha256', bundle.sha256],
    ['tools', tools],
    ...Object.entries(pins).map((pin) => ['pin', ...pin]),
    ...[planFor(tuning), clientPlan(clientTuning)].flatMap(planRows),
  ];
  return rows.map((row) => `${row.join('\t')}\n`).join('');
}

export function checkGeneration(generation: string): void {
  if (!/^[A-Za-z0-9][\w.:-]*$/.test(generation)) {
    throw new Error(`"${generation}" cannot name a generation. Use letters, digits and . _ : - only.`);
  }
}

function planRows(plan: Plan): string[][] {
  const lines = planText(plan).split('\n').slice(0, -1);
  return lines.map((line) => [`${plan.role}-plan`, line]);
}
