// Whether `npm start` answers its question in time.
import { change, interval, share } from '../../lib/report/format';
import { table } from '../../lib/report/terminal/table';
import { runCommand } from './command';

const MOST_SECONDS = 180;
const WIDEST_STEP = 0.025;
const MOST_UNDECIDED = 2;

export async function checkLadder(scratch: string): Promise<boolean> {
  // Builds every variant of the server, which is not timed.
  await runCommand(['ladder', '--rounds', '1'], scratch);
  const { seconds, analysis } = await runCommand(['ladder'], scratch);
  const measured = analysis.comparisons
    .filter(({ unchanged }) => !unchanged)
    .map((each) => ({
      ...each,
      halfWidth: each.low && each.high ? Math.sqrt(each.high / each.low) - 1 : Infinity,
      isDecided: ['better', 'worse', 'same'].includes(each.verdict),
    }));
  const rows = measured.map((each) => [
    ...[each.label, change(each.ratio), interval(each.low, each.high)],
    ...[`±${share(each.halfWidth)}`, each.verdict],
  ]);
  console.log(table(['comparison', 'change', 'interval', 'half-width', 'verdict'], rows));
  console.log(`The ladder took ${seconds.toFixed(0)} s and ${analysis.method.rounds} rounds.`);

  const steps = measured.filter(({ role }) => role === 'step');
  return (
    seconds <= MOST_SECONDS &&
    measured.some(({ role, isDecided }) => role === 'total' && isDecided) &&
    steps.every(({ halfWidth }) => halfWidth <= WIDEST_STEP) &&
    steps.filter(({ isDecided }) => !isDecided).length <= MOST_UNDECIDED
  );
}
