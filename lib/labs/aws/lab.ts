import { settle } from '../../settle';
import type { Lab } from '../lab';
import type { Aws } from './clients';
import { postponeDeadline } from './deadline';
import { type Deployment, isStopped, stoppedAdvice } from './deployment';
import { AwsHost } from './host';
import { parseInstanceType } from '../aws-shape/instance-types';

export interface AwsLab extends Lab {
  readonly server: AwsHost;
  readonly clients: readonly AwsHost[];
  lease(seconds: number): Promise<void>;
}

/** Covers the commands' way to the hosts and back. */
const LEASE_MARGIN_SECONDS = 300;

/** Opening a lab is a use of it, and so is each lease: both put the deadline at least `ttl` away. */
export async function openLab(aws: Aws & { region: string }, deployment: Deployment): Promise<AwsLab> {
  if (isStopped(deployment)) throw new Error(stoppedAdvice(deployment));
  const { name, store, ttlSeconds, pricePerHour } = deployment;
  let deadline = await postponeDeadline(store, ttlSeconds);

  const link = { ssm: aws.ssm, store, region: aws.region, deadline: () => deadline };
  const hosts = deployment.hosts.map((host) => new AwsHost(link, host));
  const { instance } = deployment.hosts.find(({ role }) => role === 'server')!;
  return {
    identity: {
      kind: 'aws',
      name,
      emulated: false,
      sharedKernel: false,
      pricePerHour,
      serverPricePerHour: parseInstanceType('serverType', instance.type).pricePerHour,
      restSeconds: 5,
      rebootSeconds: 60,
    },
    server: hosts.find(({ role }) => role === 'server')!,
    clients: hosts.filter(({ role }) => role === 'client'),
    serverAddresses: instance.addresses,
    async lease(seconds) {
      deadline = await postponeDeadline(store, Math.max(ttlSeconds, seconds + LEASE_MARGIN_SECONDS));
    },
    async close() {
      await settle(hosts.map((host) => host.flush()));
    },
  };
}
