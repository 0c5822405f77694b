import type { WorkloadRequest } from '../workload';
import { headerLines, refuse, repeated, requestsOf, threadsOf, urlOf, warmupOf } from './job';
import { parseOutput } from './reports';
import type { Invocation, LoadJob, LoadTool } from './types';

const NAME = 'tunelab-load';

const bodyFile = (index: number): string => `body-${index + 1}`;

function shapeArguments(job: LoadJob): string[] {
  const { connections, durationSeconds, rate, pipeline = 1, churn } = job.shape;
  return [
    ...['-t', threadsOf(job), '-c', connections],
    ...(job.turns ? ['--turns'] : ['-D', warmupOf(job), '-d', durationSeconds]),
    ...['--timeout', job.workload.timeoutSeconds],
    ...(rate === undefined ? [] : ['-R', rate]),
    ...(pipeline > 1 ? ['--pipeline', pipeline] : []),
    ...(churn ? ['--churn'] : []),
  ].map(String);
}

function requestArguments(job: LoadJob, request: WorkloadRequest, index: number): string[] {
  const { weight, method, path, body, expect } = request;
  return [
    ...['--request', `${weight} ${method} ${path}`],
    ...repeated('-H', headerLines(job, request)),
    ...(body === undefined ? [] : ['--body-file', bodyFile(index)]),
    ...(expect?.status === undefined ? [] : ['--expect-status', String(expect.status)]),
    ...(expect?.body === undefined ? [] : ['--expect-body', expect.body]),
  ];
}

function invocation(job: LoadJob): Invocation {
  if (job.workload.protocol === 'http/2') refuse(NAME, 'speak HTTP/2', 'h2load or oha');
  if (job.workload.scheme === 'https') refuse(NAME, 'speak TLS', 'h2load or oha');
  const requests = requestsOf(job);
  return {
    args: [
      ...['--json', '--pin-cpus', ...shapeArguments(job)],
      ...requests.flatMap((request, index) => requestArguments(job, request, index)),
      urlOf(job, requests[0]!.path),
    ],
    files: Object.fromEntries(
      requests.flatMap(({ body }, index) => (body === undefined ? [] : [[bodyFile(index), body]])),
    ),
  };
}

export const tunelabLoad: LoadTool = {
  name: NAME,
  takesTurns: true,
  invocation,
  parse: (stdout) => parseOutput(NAME, stdout),
};
