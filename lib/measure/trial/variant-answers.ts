// Before the load, the server's host sends fixed variants of the requests twice, and keeps a digest of each answer.
import { curlConfiguration, type Variants, variantsOf } from '../../workload';
import { requestsOf } from '../load-tools/job';
import type { VariantAnswers } from '../trial';
import type { Archive, Files } from './archive';
import { originOf, type TrialPlan } from './plan';

/** Two show whether an answer depends on its request alone. */
export const VARIANT_STARTS = 2;
const DIGEST_LENGTH = 12;
/** curl frames the request itself, and a compressed body may hold the time. */
const NOT_SENT = /^(content-length|connection|transfer-encoding|accept-encoding)$/i;

const variantsIn = ({ workload, spec }: TrialPlan): Variants[] =>
  variantsOf(requestsOf({ workload, shape: spec.shape, url: '', threads: 1 }));

/** For an arm's request to the server's host. */
export function variantFiles(plan: TrialPlan): Files {
  const { place, workload } = plan;
  if ((place.applied?.trials ?? 0) >= VARIANT_STARTS) return {};
  const sent = variantsIn(plan).flatMap(({ requests }, variable) =>
    requests.map((request, value) => ({ ...request, name: `${variable}-${value}` })),
  );
  if (sent.length === 0) return {};
  const transfers = sent.map(({ name, method, path, headers, body }) =>
    curlConfiguration(
      {
        url: originOf(plan, 0) + path,
        protocol: workload.protocol,
        headers: Object.entries(headers).filter(([header]) => !NOT_SENT.test(header)),
      },
      [
        ...['fail', 'globoff', 'path-as-is', 'insecure', 'noproxy = *', 'max-filesize = 16777216'],
        ...[`request = ${method}`, `output = answer-${name}`],
        ...(body === undefined ? [] : [`data-binary = @body-${name}`]),
      ],
    ),
  );
  return {
    'variants.conf': transfers.join('next\n'),
    ...Object.fromEntries(
      sent.flatMap(({ name, body }) => (body === undefined ? [] : [[`body-${name}`, body]])),
    ),
  };
}

export function readVariantAnswers(plan: TrialPlan, archive: Archive): VariantAnswers[] | undefined {
  if (!archive.has('variants-1.txt')) return undefined;
  const digestOf = (pass: number, name: string): string | null =>
    new RegExp(`^(\\w{${DIGEST_LENGTH}}).* answer-${name}$`, 'm').exec(
      archive.text(`variants-${pass}.txt`),
    )?.[1] ?? null;
  return variantsIn(plan).map(({ route, place, requests }, variable) => ({
    route,
    place,
    passes: [1, 2].map((pass) => requests.map((_, value) => digestOf(pass, `${variable}-${value}`))),
  }));
}
