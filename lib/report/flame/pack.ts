import { type Stack, totalSamples } from '../../measure/profile';
import type { FlameData, PackedFrame } from './tree';

/** For each profile. The narrowest of any more count for their callers, which bounds a report's size. */
const MOST_FRAMES = 15_000;

interface Packable {
  readonly arm: { readonly label: string };
  readonly stacks: readonly Stack[];
  readonly cpuUsPerRequest: number | null;
}

interface Branch {
  samples: number;
  readonly children: Map<string, Branch>;
}

/** Profiles as a page carries them: stacks merged into trees, and each name written once. */
export function packProfiles(profiles: readonly Packable[]): FlameData {
  const names = new Map<string, number>();
  const pack = (name: string, { samples, children }: Branch, tooFew: number): PackedFrame => {
    const index = names.get(name) ?? names.size;
    names.set(name, index);
    const wide = [...children].filter(([, child]) => child.samples > tooFew);
    return [index, samples, wide.map(([childName, child]) => pack(childName, child, tooFew))];
  };
  const packed = profiles.map(({ arm, stacks, cpuUsPerRequest }) => {
    const trunk = merge(stacks);
    const root = pack('all', trunk, widthsIn(trunk).sort((a, b) => b - a)[MOST_FRAMES] ?? 0);
    return { label: arm.label, usPerSample: cpuUsPerRequest && cpuUsPerRequest / trunk.samples, root };
  });
  return { names: [...names.keys()], profiles: packed };
}

function merge(stacks: readonly Stack[]): Branch {
  const root: Branch = { samples: totalSamples(stacks), children: new Map() };
  for (const { frames, samples } of stacks) {
    let branch = root;
    for (const frame of frames) {
      const child = branch.children.get(frame) ?? { samples: 0, children: new Map() };
      branch.children.set(frame, child);
      child.samples += samples;
      branch = child;
    }
  }
  return root;
}

function widthsIn({ samples, children }: Branch, widths: number[] = []): number[] {
  widths.push(samples);
  for (const child of children.values()) widthsIn(child, widths);
  return widths;
}
