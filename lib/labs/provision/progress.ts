import { checkGeneration } from './desired-state';

export type Progress =
  | { readonly state: 'working'; readonly step: string }
  | { readonly state: 'converged'; readonly generation: string; readonly notices: readonly string[] }
  | { readonly state: 'failed'; readonly reason: string; readonly log: string };

const PROVISION = '/usr/local/sbin/tunelab-provision';
const CONVERGE = [
  // cloud-init writes this as it ends. Read first, since user-data may end between the two looks.
  'ended=$(cat "$TUNELAB_ROOT/run/cloud-init/result.json" 2>/dev/null)',
  `if [ -x "$TUNELAB_ROOT"${PROVISION} ]; then exec "$TUNELAB_ROOT"${PROVISION} converge "$1"; fi`,
  `if [ -z "$ended" ]; then printf 'state\\tworking\\n'; exit; fi`,
  `printf 'state\\tfailed\\nreason\\tuser-data ended without loading the bundle.\\n'`,
  `tail -n 40 "$TUNELAB_ROOT/var/log/cloud-init-output.log" | awk '{ print "log\\t" $0 }'`,
].join('; ');

/**
 * Starts a host towards a generation unless it is on its way or there, and prints its progress.
 * It returns at once, and may be run at any time, even before user-data has.
 */
export function convergeCommand(generation: string): string[] {
  checkGeneration(generation);
  return ['sh', '-c', CONVERGE, 'sh', generation];
}

export function parseProgress(stdout: string): Progress {
  const lines = stdout.split(/\r?\n/);
  const values = (label: string): string[] =>
    lines.filter((line) => line.startsWith(`${label}\t`)).map((line) => line.slice(label.length + 1));

  switch (values('state')[0]) {
    case 'working':
      return { state: 'working', step: values('step')[0] ?? 'waiting for user-data' };
    case 'converged':
      return { state: 'converged', generation: values('generation')[0] ?? '', notices: values('notice') };
    case 'failed':
      return { state: 'failed', reason: values('reason').join('\n'), log: values('log').join('\n') };
    default:
      throw new Error(`The host did not report its progress. It printed: ${stdout.slice(0, 500)}`);
  }
}
