// A few fixed copies of each varying request, which should get the same answers in every start.
import { randomUUID } from 'node:crypto';
import type { Pattern, Variable, WorkloadRequest } from './types';

/** Each takes as many requests as it has values. */
const MOST_VARIABLES = 12;

type FixedRequest = Pick<WorkloadRequest, 'method' | 'path' | 'headers' | 'body'>;

/** Requests that differ only in the value of one variable. */
export interface Variants {
  readonly route: string;
  /** Where that variable stands: `path`, `body`, or a header, as in `Cookie header`. */
  readonly place: string;
  readonly requests: readonly FixedRequest[];
}

/** The first, the middle and the last. None where a value is never sent twice. */
function valuesOf(variable: Variable): string[] {
  const spread = (from: number, to: number): number[] => [
    ...new Set([from, Math.floor((from + to) / 2), to]),
  ];
  if (variable.kind === 'random') return spread(variable.from, variable.to).map(String);
  if (variable.kind !== 'choice') return variable.kind === 'connection' ? ['1', '2'] : [];
  return spread(0, variable.values.length - 1).map((at) => variable.values[at]!);
}

function variantsOfRequest(request: WorkloadRequest): Variants[] {
  const { name: route, method, varying: { path, body, headers = {} } = {} } = request;
  const places = Object.entries({
    path,
    body,
    ...Object.fromEntries(Object.entries(headers).map(([name, pattern]) => [`${name} header`, pattern])),
  });
  const variables = places.flatMap(([place, pattern = []]) =>
    pattern.flatMap((part, at) => (typeof part === 'string' ? [] : { place, pattern, at, variable: part })),
  );
  // Only the load tool knows a connection's fields, and how far a sequence has come.
  if (method === 'HEAD' || variables.some(({ variable }) => ['field', 'sequence'].includes(variable.kind)))
    return [];
  return variables.flatMap(({ place, pattern, at, variable }) => {
    const requests = valuesOf(variable).map((value) => {
      const fill = (own: Pattern): string =>
        (own === pattern ? own.with(at, value) : own)
          .map((part) => (typeof part === 'string' ? part : (valuesOf(part)[0] ?? randomUUID())))
          .join('');
      const filled = Object.entries(headers).map(([name, own]) => [name, fill(own)] as const);
      return {
        method,
        path: path ? fill(path) : request.path,
        headers: { ...request.headers, ...Object.fromEntries(filled) },
        body: body ? fill(body) : request.body,
      };
    });
    return requests.length > 1 ? { route, place, requests } : [];
  });
}

/** Those of the commonest requests. */
export function variantsOf(requests: readonly WorkloadRequest[]): Variants[] {
  return requests
    .filter(({ weight }) => weight > 0)
    .toSorted((a, b) => b.weight - a.weight)
    .flatMap(variantsOfRequest)
    .slice(0, MOST_VARIABLES);
}
