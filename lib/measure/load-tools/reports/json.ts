import { z } from 'zod';
import { messageOf } from '../../../errors';
import type { Measurement } from '../../measurement';
import { readOhaJson } from './oha';
import { checkRunCount, type Run } from './text-format';

const count = z.number().nonnegative();
const latency = count.nullable();

const measurement = z.looseObject({
  requests: count,
  requestsPerSecond: count,
  latencyUs: z.looseObject({
    mean: latency,
    max: latency,
    p50: latency,
    p90: latency,
    p99: latency,
    'p99.99': latency,
  }),
  errors: z.looseObject({ connect: count, read: count, write: count, timeout: count, status: count }),
  valid: z.boolean(),
  problems: z.array(z.string()),
});

type Reader = (json: unknown) => Measurement;

/** By a key that only that kind of document has: oha's, or what tunelab-load and `import` print. */
const READERS = new Map<string, Reader>([
  ['"responseTimeHistogram"', readOhaJson],
  ['"problems"', (json) => measurement.parse(json)],
]);

interface OpenObject {
  readonly start: number;
  readonly line: number;
  reader?: Reader;
}

function readObject(json: string, { line, reader }: OpenObject): Run {
  try {
    return { line, measurement: reader!(JSON.parse(json)) };
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue ? `${issue.path.join('.')}: ${issue.message}` : messageOf(error);
    return { line, failure: `the JSON report is damaged (${cause}).` };
  }
}

/** Follows braces and strings only, so that any text may lie around and between the documents. */
export function findJsonRuns(text: string): Run[] {
  const runs: Run[] = [];
  const open: OpenObject[] = [];
  let line = 1;
  let readUpTo = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}\n]/g)) {
    const innermost = open.at(-1);
    if (token === '\n') line++;
    else if (token === '{') open.push({ start: index, line });
    else if (innermost && token !== '}') innermost.reader ??= READERS.get(token);
    else if (innermost && open.pop()?.reader && innermost.start >= readUpTo) {
      readUpTo = index + 1;
      checkRunCount(runs.push(readObject(text.slice(innermost.start, readUpTo), innermost)));
    }
  }
  const unclosed = open.filter((object) => object.reader);
  return [
    ...runs,
    ...unclosed.map((object) => ({ line: object.line, failure: 'the JSON report is cut off.' })),
  ];
}
