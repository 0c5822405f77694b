import { openResults } from '../../../lib/experiment';
import { scratchFolders } from '../../rigs/command';
import { attempt, succeed } from '../lab';

export function turns() {
  const scratch = scratchFolders();

  test('arms that differ only in their server take turns on the one host, each in a container', async () => {
    await succeed('apply', '1');
    const out = scratch();
    await attempt(
      'compare',
      '1',
      '1,-send-recv',
      '--rounds',
      '2',
      '--duration',
      '4',
      '--connections',
      '4',
      '--out',
      out,
    );
    const results = openResults(out).trials.map(({ result }) => result);
    expect(results).toMatchObject(Array(4).fill({ problems: [], method: { kind: 'turns' } }));
    expect(new Set(results.map(({ measurement }) => new URL(measurement.url).port))).toEqual(
      new Set(['8080', '8180']),
    );
    expect(new Set(results.map(({ settingsDigest }) => settingsDigest)).size).toBe(2);
  });
}
