import { memoise } from './memoise';

/** One call stack, from the process's name to the innermost frame, and how often it was sampled. */
export interface Stack {
  readonly frames: readonly string[];
  readonly samples: number;
}

/** How the folded format marks a kernel frame. */
export const KERNEL_SUFFIX = '_[k]';

/** Ends the name of a process that is neither the server nor a load generator. */
export const OTHER_SUFFIX = ' (not the server)';

/** 20,000 samples of a deep JVM have about two million. */
const MOST_FRAMES = 3_000_000;
/** perf stops at 127 frames, unless kernel.perf_event_max_stack is raised. */
const DEEPEST_STACK = 512;

export function isKernel(frame: string): boolean {
  return frame.endsWith(KERNEL_SUFFIX);
}

export function symbolOf(frame: string): string {
  return isKernel(frame) ? frame.slice(0, -KERNEL_SUFFIX.length) : frame;
}

export function totalSamples(stacks: readonly Stack[]): number {
  return stacks.reduce((sum, stack) => sum + stack.samples, 0);
}

/** The folded format that speedscope and flamegraph.pl read: `a;b;c 12`, one stack a line. */
export function formatFolded(stacks: readonly Stack[]): string {
  return stacks.map((stack) => `${stack.frames.join(';')} ${stack.samples}\n`).join('');
}

/** Counted before anything is split, which would take many times the text's size. */
function refuseTooManyFrames(text: string): void {
  const separator = /[;\n]/g;
  for (let frames = 1; separator.test(text); frames++) {
    if (frames > MOST_FRAMES) throw new Error(`It has over ${MOST_FRAMES / 1e6} million frames, the limit.`);
  }
}

export function parseFolded(text: string): Stack[] {
  refuseTooManyFrames(text);
  // One copy of each name, since millions of frames share a few thousand.
  const shared = memoise((name) => name);
  return text.split('\n').flatMap((rawLine, index) => {
    const line = rawLine.trim();
    if (line === '') return [];
    const space = line.lastIndexOf(' ');
    const count = line.slice(space + 1);
    if (space < 1 || !/^\d{1,15}$/.test(count)) {
      throw new Error(`Line ${index + 1} is not a folded stack such as "main;work 12".`);
    }
    const frames = line.slice(0, space).split(';');
    if (frames.length > DEEPEST_STACK) {
      throw new Error(`Line ${index + 1} has ${frames.length} frames; the limit is ${DEEPEST_STACK}.`);
    }
    return [{ frames: frames.map(shared), samples: Number(count) }];
  });
}
