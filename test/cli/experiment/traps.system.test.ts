// Changes that look like gains to a short benchmark, through the real command and the real lab.
import { packagePath } from '../../../lib/common/paths';
import { scratchFolders, tunelab } from '../../rigs/command';
import { describeWith } from '../../rigs/needs';

const scratch = scratchFolders();
const server = (name) => ['--server', packagePath('bench/truth/servers/node', `${name}.yaml`)];

async function gate(base, change, ...flags) {
  const { status, stdout } = await tunelab([
    ...['compare', '--gate', '--no-profile', ...server(base), ...server(change), ...flags],
    ...['--name', `traps-${process.pid}`, '--out', scratch(), '--json'],
  ]);
  return { status, reasons: JSON.parse(stdout).gate.reasons.join(' ') };
}

describeWith(['namespaces', 'nft', 'cc'], 'the default gate', () => {
  test.each([
    ['fifo', 'lifo', /stalls|worst latency/],
    ['plain', 'quick-timer', /stalls|worst latency/],
    ['plain', 'redirect', /status 302/],
    ['own-view', 'shared-view', /others when several come at once/],
    ['page-cache', 'path-cache', /gives for another value in its path/],
  ])('fails the change from %s to %s', async (base, change, reason) => {
    expect(await gate(base, change, '--rounds', '2', '--horizon', '6s')).toEqual({
      status: 3,
      reasons: expect.stringMatching(reason),
    });
  });

  test('fails a limit of 50 connections, which only its last starts reach', async () => {
    const lenient = ['--rounds', '3', '--horizon', '2s', '--margin', '100%'];
    expect(await gate('plain', 'few-connections', ...lenient)).toEqual({
      status: 3,
      reasons: expect.stringMatching(/In 3 starts of 3, .* on \d+ connections fails where the base does not/),
    });
  });
});
