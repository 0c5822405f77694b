import type { WorkloadRequest } from './types';

/** A cache of this many answers is full within any warm-up. */
const FEW_KEYS = 100;

/** Whether requests recur among many. A sequence or a UUID never recurs, so nothing can be cached by it. */
export function hasManyKeys(requests: readonly WorkloadRequest[]): boolean {
  return requests
    .flatMap(({ varying: { path = [], body = [], headers = {} } = {} }) => [
      path,
      body,
      ...Object.values(headers),
    ])
    .flat()
    .some((part) => {
      if (typeof part === 'string') return false;
      if (part.kind === 'random') return part.to - part.from >= FEW_KEYS;
      return part.kind === 'choice' ? part.values.length > FEW_KEYS : part.kind === 'field';
    });
}
