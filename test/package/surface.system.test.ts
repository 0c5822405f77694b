import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolders } from '../rigs/command';
import { readSurface } from './surface';

const scratch = scratchFolders();

const namesIn = (surface) =>
  Object.entries(surface).flatMap(([heading, names]) =>
    names.split(' ').map((name) => `${heading}: ${name}`),
  );

test('the public surface keeps all that was released, and all that is new is pinned in surface.json', async () => {
  const pinned = namesIn(JSON.parse(readFileSync(join(__dirname, 'surface.json'), 'utf8')));
  const present = namesIn(await readSurface(scratch));
  expect({
    // A field that was null in the sample may have gained a value with fields of its own.
    removed: pinned.filter((name) => !present.some((each) => each === name || each.startsWith(`${name}.`))),
    unpinned: present.filter((name) => !pinned.includes(name)),
  }).toEqual({ removed: [], unpinned: [] });
});
