// This file and draw.ts run both in Node, for SVG files, and in the reader's browser.
import { isKernel, symbolOf } from '../../measure/profile/stacks';

export type PackedFrame = readonly [name: number, samples: number, children: readonly PackedFrame[]];

export interface FlameData {
  readonly names: readonly string[];
  readonly profiles: readonly {
    readonly label: string;
    /** Microseconds of CPU per request that one sample stands for; null where requests were not counted. */
    readonly usPerSample: number | null;
    readonly root: PackedFrame;
  }[];
}

/** Its figures are microseconds per request, callees included, so runs at different rates compare. */
export interface Frame {
  readonly symbol: string;
  readonly kernel: boolean;
  /** Requests were not counted, so its figures are samples, which mean something only as shares. */
  readonly isShareOnly: boolean;
  readonly parent?: Frame;
  children: Frame[];
  time: number;
  /** In the profile that this one is set against; null when there is none. */
  before: number | null;
  /** Room for whichever profile spent more here, so that a frame that vanished can still be seen. */
  width: number;
}

/** The profile at index `shown`, alone or set against another. */
export function buildTree({ names, profiles }: FlameData, shown: number, against?: number): Frame {
  const [after, before] = [profiles[shown], profiles[against ?? -1]];
  const nameOf = (packed?: PackedFrame): string => names[packed?.[0] ?? -1] ?? '';
  const childrenOf = (packed?: PackedFrame): Map<string, PackedFrame> =>
    new Map(packed?.[2].map((child) => [nameOf(child), child]));

  const build = (is?: PackedFrame, was?: PackedFrame, parent?: Frame): Frame => {
    const name = nameOf(is ?? was);
    const frame: Frame = {
      symbol: symbolOf(name),
      kernel: isKernel(name),
      isShareOnly: after?.usPerSample === null,
      parent,
      children: [],
      time: (is?.[1] ?? 0) * (after?.usPerSample ?? 1),
      before: before ? (was?.[1] ?? 0) * (before.usPerSample ?? 1) : null,
      width: 0,
    };
    const [now, then] = [childrenOf(is), childrenOf(was)];
    const callees = [...new Set([...now.keys(), ...then.keys()])].sort();
    frame.children = callees.map((callee) => build(now.get(callee), then.get(callee), frame));
    frame.width = widthOf(frame);
    return frame;
  };
  return build(after?.root, before?.root);
}

function widthOf({ time, before, children }: Frame): number {
  const ownTime = time - sum(children, (child) => child.time);
  const ownBefore = (before ?? 0) - sum(children, (child) => child.before ?? 0);
  return Math.max(ownTime, ownBefore) + sum(children, (child) => child.width);
}

export function sum(frames: readonly Frame[], figure: (frame: Frame) => number): number {
  return frames.reduce((total, frame) => total + figure(frame), 0);
}

export function matches(frame: Frame, search: string): boolean {
  return search !== '' && frame.symbol.toLowerCase().includes(search.toLowerCase());
}

/** Only the outermost, so that their times add up without counting any twice. */
export function findMatches(frame: Frame, search: string): Frame[] {
  return matches(frame, search) ? [frame] : frame.children.flatMap((child) => findMatches(child, search));
}

/** From the root to the frame's caller. */
export function callersOf({ parent }: Frame): Frame[] {
  return parent ? [...callersOf(parent), parent] : [];
}
