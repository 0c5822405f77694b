import { scratchFolders, tunelab } from '../rigs/command';
import { describeWith } from '../rigs/needs';

const scratch = scratchFolders();

describeWith(['namespaces', 'cc', 'iperf3'], 'check-noqueue', () => {
  test('sends both loads with a qdisc and without, and says why a namespace has no depth', async () => {
    const { status, stdout } = await tunelab([
      'check-noqueue',
      '--duration',
      '1',
      '--name',
      'ring',
      '--json',
      '--out',
      scratch(),
    ]);
    const { readings } = JSON.parse(stdout);
    expect(readings.map(({ tuning, load }) => `${tuning} ${load}`)).toEqual([
      'stock,-noqueue http',
      'stock,-noqueue flood',
      'stock,+noqueue http',
      'stock,+noqueue flood',
    ]);
    for (const reading of readings) {
      expect(reading.packets).toBeGreaterThan(100);
      expect(reading).toMatchObject({ depth: null, notice: expect.stringContaining('--lab aws') });
    }
    expect(status).toBe(0);
  });
});
