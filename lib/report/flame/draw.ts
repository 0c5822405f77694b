import { change, duration, share, shorten } from '../format';
import { type Markup, markup } from '../markup';
import { callersOf, type Frame, matches } from './tree';

const ROW = 17;
const NARROWEST_BOX = 0.5;
const CHARACTER_WIDTH = 6.7;
const SHORTEST_LABEL = 3;

export interface Box {
  readonly frame: Frame;
  readonly x: number;
  readonly width: number;
  readonly depth: number;
}

/** The frame `zoomed` fills the width, above its callers. */
export function layOut(zoomed: Frame, width: number): Box[] {
  const boxes: Box[] = callersOf(zoomed).map((frame, depth) => ({ frame, x: 0, width, depth }));
  const scale = width / zoomed.width;
  const place = (frame: Frame, x: number, depth: number): void => {
    if (frame.width * scale < NARROWEST_BOX) return;
    boxes.push({ frame, x, width: frame.width * scale, depth });
    for (const child of frame.children) {
      place(child, x, depth + 1);
      x += child.width * scale;
    }
  };
  place(zoomed, 0, boxes.length);
  return boxes;
}

export function heightOf(boxes: readonly Box[]): number {
  return ROW * (1 + boxes.reduce((deepest, { depth }) => Math.max(deepest, depth), 0));
}

export function drawBoxes(boxes: readonly Box[], search = '', height = heightOf(boxes)): Markup[] {
  const root = boxes[0]?.frame;
  return boxes.map(({ frame, x, width, depth }, index) => {
    const room = Math.floor((width - 6) / CHARACTER_WIDTH);
    const found = matches(frame, search);
    const label = room >= SHORTEST_LABEL && markup`<text x="3" y="12">${shorten(frame.symbol, room)}</text>`;
    return markup`<g class="frame${found && ' found'}" data-box="${index}"
      transform="translate(${x} ${height - ROW * (depth + 1)})">
      <title>${frame.symbol}: ${describeTime(frame, root ?? frame)}</title>
      <rect width="${width > 2 ? width - 0.5 : width}" height="${ROW - 1}" fill="${colourOf(frame)}"/>${label}</g>`;
  });
}

export function describeTime({ time, before }: Pick<Frame, 'time' | 'before'>, root: Frame): string {
  if (root.isShareOnly) return `${share(time / root.time)} of all`;
  if (before === null) return `${duration(time)} per request, ${share(time / root.time)} of all`;
  if (time === 0) return `gone, from ${duration(before)} per request`;
  if (before === 0) return `new, at ${duration(time)} per request`;
  return `${duration(before)} → ${duration(time)} per request (${change(time / before)})`;
}

function colourOf({ symbol, kernel, time, before }: Frame): string {
  if (before !== null) {
    const growth = (time - before) / Math.max(time, before);
    const strength = Math.abs(growth);
    const saturation = Math.round(Math.min(85, 400 * strength));
    return `hsl(${growth > 0 ? 4 : 208},${saturation}%,${Math.round(88 - 26 * strength)}%)`;
  }
  // Shades only tell neighbours apart. They follow the name, so a function looks the same in every graph.
  const shade = [...symbol].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 997, 7) % 32;
  return kernel ? `hsl(${12 + shade},92%,63%)` : `hsl(${196 + shade},80%,74%)`;
}
