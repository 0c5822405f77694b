import { randomUUID } from 'node:crypto';
import { openTestbed } from '../../lib/measure/lab-testbed';
import { asIfKnown } from '../measure/testbed-contract';
import { scratchFolders } from '../rigs/command';
import { openLocalLab } from '../rigs/local-lab';
import { describeWith } from '../rigs/needs';
import { write } from './init/rig';

// Like a venv's, the launcher names the folder that it was installed in.
const INSTALL = `test ! -e code.txt
mkdir tools
cat /proc/sys/kernel/random/uuid | tee tools/stamp >~/.dependencies-stamp
printf '#!/bin/sh\\nexec node %s/server.js' "$PWD" >tools/launch
chmod +x tools/launch`;

// It ends with what it has to say, since a failed start is quoted.
const SERVER = `const read = (file) => require('fs').readFileSync(file, 'utf8').trim();
const files = [__dirname + '/code.txt', 'tools/stamp', process.env.HOME + '/.dependencies-stamp'];
console.log('saw ' + files.map(read).join(' | ') + ' end');
process.exit(1);`;

describeWith(['linux', 'namespaces', 'nft', 'curl', 'slirp4netns'], "a workload's dependencies", () => {
  const scratch = scratchFolders();
  let lab;

  beforeAll(async () => void (lab = await openLocalLab()));
  afterAll(() => lab.close());

  /** What the server of this version of the project sees. */
  async function seenBy(folder, files) {
    const shape = { connections: 1, durationSeconds: 0.2, warmupSeconds: 0 };
    const spec = { server: write(folder, files), tuning: 'stock', load: 'tunelab-load', shape };
    const said = [];
    try {
      for await (const each of (await openTestbed(lab)).runRound([spec], { seed: '1', ...asIfKnown([spec]) }))
        said.push(JSON.stringify(each));
    } catch (error) {
      said.push(String(error));
    }
    expect(said.join()).toContain('saw ');
    return /saw (.*?) end/.exec(said.join())[1].split(' | ');
  }

  test('are installed again only when their files change, and each version runs its own code', async () => {
    const folder = scratch();
    const server = { dependencies: { files: ['lock', 'absent'], install: INSTALL }, start: 'tools/launch' };
    const file = (more) => ({ server: { ...server, ...more }, requests: [{ path: '/' }] });
    const first = { 'tunelab.yaml': file(), 'server.js': SERVER, lock: randomUUID(), 'code.txt': 'old' };
    const [code, stamp, elsewhere] = await seenBy(folder, first);
    expect([code, elsewhere]).toEqual(['old', stamp]);

    const edits = { 'code.txt': 'new', 'tunelab.yaml': file({ build: 'sed -i "s/$/ built/" tools/stamp' }) };
    expect(await seenBy(folder, edits)).toEqual(['new', `${stamp} built`, stamp]);
    expect(await seenBy(folder, { 'tunelab.yaml': file() })).toEqual(['new', stamp, stamp]);
    expect(await seenBy(folder, { lock: randomUUID() })).not.toContain(stamp);
  });

  describeWith(['fincore'], 'that hold a library', () => {
    test('are read into memory afresh for each start', async () => {
      const install = 'head -c 65536 /dev/urandom >library.so';
      const start = `echo saw $(fincore --noheadings --output PAGES library.so) end; cat library.so >/dev/null; exit 1`;
      const server = { dependencies: { files: ['lock'], install }, start };
      const files = { 'tunelab.yaml': { server, requests: [{ path: '/' }] }, lock: randomUUID() };
      const folder = scratch();
      expect([await seenBy(folder, files), await seenBy(folder, files)]).toEqual([['0'], ['0']]);
    });
  });

  describeWith(['go', 'cc'], 'in Go', () => {
    // Go's cache notices no change to a header in another folder.
    test("do not give one version the C code that another's build compiled", async () => {
      const folder = scratch();
      const main = `package main // ${randomUUID()}
        // #include "include/version.h"
        import "C"
        func main() { println("saw", C.VERSION, "end") }`;
      const server = { build: 'go build -trimpath -o app .', start: './app' };
      const files = {
        'tunelab.yaml': { server, requests: [{ path: '/' }] },
        'go.mod': 'module app',
        'main.go': main,
      };
      for (const version of ['1', '2']) {
        const header = { 'include/version.h': `#define VERSION ${version}\n` };
        expect(await seenBy(folder, { ...files, ...header })).toEqual([version]);
      }
    }, 300_000);
  });
});
