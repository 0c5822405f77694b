import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolders } from '../../rigs/command';
import { specOf } from '../testbed-contract';

const scratch = scratchFolders();

/** A Node server. `handler` is the body of its function of `request` and `response`. */
export function serverSpec(
  handler,
  { prelude = '', shape = {}, services = {}, requests = [{ path: '/work' }] } = {},
) {
  const folder = join(scratch(), 'server');
  mkdirSync(folder);
  const serve = `require('http').createServer((request, response) => { ${handler} }).listen(process.env.PORT);`;
  writeFileSync(join(folder, 'server.cjs'), `${prelude}\n${serve}`);
  const file = {
    name: 'sample',
    server: { start: `exec ${process.execPath} server.cjs` },
    services,
    requests,
    ready: { path: '/' },
  };
  writeFileSync(join(folder, 'tunelab.json'), JSON.stringify(file));
  return specOf('stock', { server: folder, shape: { ...specOf('').shape, ...shape } });
}
