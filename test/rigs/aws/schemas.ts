import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pythonTool } from '../needs';
import { REGION } from './world';

/** A file among those that the rig's Python packages ship. */
export function pythonData(path) {
  const lib = pythonTool('../lib');
  return join(lib, readdirSync(lib)[0], 'site-packages', path);
}

const read = (path) => JSON.parse(readFileSync(pythonData(`cfnlint/data/schemas/${path}.json`), 'utf8'));

/** The changed properties that replace a resource, and those that may, by AWS's schema for its type. */
export function disruptions(type, before, after, { stackTagsChanged = false } = {}) {
  if (type.startsWith('Custom::')) return { replaces: [], mayReplace: [] };
  const schema = read(`resources/${read(`providers/${REGION}`)[type]}`);
  const changed = (paths = []) =>
    paths
      .map((path) => path.split('/').slice(2))
      .filter((steps) => {
        const valueIn = (properties) => steps.reduce((value, step) => value?.[step], properties);
        return (
          (stackTagsChanged && steps[0] === 'Tags') || !isDeepStrictEqual(valueIn(before), valueIn(after))
        );
      })
      .map((steps) => steps.join('.'));
  return {
    replaces: changed(schema.createOnlyProperties),
    mayReplace: changed(schema.conditionalCreateOnlyProperties),
  };
}
