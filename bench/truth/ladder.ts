// Whether `npm start` answers its question in time.
import { change, interval, share } from '../../lib/report/format';
import { table } from '../../lib/report/terminal/table';
import { runTunelab } from './command';

const DUE_SECONDS = 147;
const WIDEST_STEP = 0.015;

export async function checkLadder(isBuilt: boolean): Promise<boolean> {
  if (!isBuilt) await runTunelab('build', ['ladder', '--rounds', '1']);
  const { seconds, forecastRatio, json, folder } = await runTunelab('ladder', ['ladder']);
  if (!json.comparisons) throw new Error(`The ladder gave no result. See ${folder}.`);
  const measured = json.comparisons
    .filter(({ unchanged }) => !unchanged)
    .map((each) => ({
      ...each,
      halfWidth: each.low && each.high ? Math.sqrt(each.high / each.low) - 1 : Infinity,
    }));
  const rows = measured.map((each) => [
    ...[each.label, change(each.ratio), interval(each.low, each.high)],
    ...[`±${share(each.halfWidth)}`, each.verdict],
  ]);
  console.log(table(['comparison', 'change', 'interval', 'half-width', 'verdict'], rows));
  console.log(`The ladder took ${seconds.toFixed(0)} s. Its forecast was off by ${change(forecastRatio)}.`);
  const steps = measured.filter(({ role }) => role === 'step');
  return (
    seconds <= DUE_SECONDS && steps.length > 0 && steps.every(({ halfWidth }) => halfWidth <= WIDEST_STEP)
  );
}
