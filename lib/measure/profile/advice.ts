import type { TweakStatus } from '../../labs/engine/status';
import { type Marker, MARKERS, measureMarker } from './markers';
import type { Stack } from './stacks';

type Status = Pick<TweakStatus, 'name' | 'choice' | 'state'>;

export interface Advice {
  readonly cost: string;
  readonly symbols: readonly string[];
  readonly share: number;
  /** The tweaks against this cost. */
  readonly tweaks: readonly string[];
  /** The rise in requests for each CPU second if the whole cost went: 0.25 is 25%. */
  readonly mostGain: number;
}

/** Below either, a few stray samples would make advice. */
const LEAST_SHARE = 0.001;
const LEAST_SAMPLES = 5;

/** What could still be removed from a profile by the tweaks that `apply`, the largest cost first. */
export function advise(stacks: readonly Stack[], applies: (tweak: string) => boolean): Advice[] {
  const isConfirmed = ({ confirmedBy }: Marker): boolean =>
    !confirmedBy || stacks.some(({ frames }) => frames.some((frame) => confirmedBy.test(frame)));
  return MARKERS.filter((marker) => !marker.staysAnyway && isConfirmed(marker))
    .flatMap((marker) => {
      const { share, samples, symbols } = measureMarker(marker, stacks);
      const tweaks = marker.tweaks.filter(applies);
      if (tweaks.length === 0 || share < LEAST_SHARE || samples < LEAST_SAMPLES || share === 1) return [];
      return {
        cost: marker.label,
        symbols,
        share,
        tweaks,
        mostGain: share / (1 - share),
      };
    })
    .sort((a, b) => b.share - a.share);
}

/** These change how the server is written, so only the servers that we build can take them. */
const OWN_SERVERS = /^(tunelab-server|libreactor)$/;
const CODE_TWEAKS = ['send-recv', 'no-pthread'];

/** Whether a tweak is still open to this server, given what its host has said of each. */
export function openTo(server: string, statuses: readonly Status[]): (tweak: string) => boolean {
  const closed = tweaksInForce(statuses);
  // Only an attempt to turn a tweak on shows that it cannot be.
  for (const { name, choice, state } of statuses)
    if (choice === 'on' && state === 'unsupported') closed.add(name);
  return (tweak) => !closed.has(tweak) && (OWN_SERVERS.test(server) || !CODE_TWEAKS.includes(tweak));
}

export function tweaksInForce(statuses: readonly Status[]): Set<string> {
  const holds = ({ choice, state }: Status): boolean =>
    choice === 'on' && (state === 'changed' || state === 'already');
  return new Set(statuses.filter(holds).map(({ name }) => name));
}
