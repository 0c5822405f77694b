import type { EC2Client } from '@aws-sdk/client-ec2';
import type { Aws } from './clients';
import { findInstances, type Instance, terminatedError } from './instances';
import { type RecordedHost, TAGS } from '../aws-shape/names';
import { type LabRecord, readRecord } from './record';
import { labFlags } from '../aws-shape/settings';
import { Store } from './store';

export interface DeployedHost extends RecordedHost {
  readonly instance: Instance;
}

/** A lab as it stands in AWS. It is found by its hosts' tags, so it may be in anyone's stack. */
export interface Deployment extends LabRecord {
  readonly name: string;
  readonly store: Store;
  readonly hosts: readonly DeployedHost[];
}

export async function findDeployment(aws: Aws, name: string): Promise<Deployment | undefined> {
  const instances = await findInstances(aws.ec2, TAGS.lab, name);
  const [bucket, ...others] = new Set(instances.map((instance) => instance.bucket));
  if (bucket === undefined) return undefined;
  if (others.length > 0) {
    throw new Error(`${others.length + 1} stacks have a lab called "${name}". Give each its own name.`);
  }
  const store = new Store(aws.s3, bucket);
  const record = await readRecord(store);
  if (!record) {
    throw new Error(
      `The lab is half built. Wait for its deploy, or run \`tunelab deploy ${labFlags(name)}\` again.`,
    );
  }
  const hosts = record.hosts.map((host) => {
    const instance = instances.find(({ id }) => id === host.instanceId);
    if (!instance) throw terminatedError(host);
    return { ...host, instance };
  });
  return { ...record, name, store, hosts };
}

export async function requireDeployment(aws: Aws & { region: string }, name: string): Promise<Deployment> {
  const deployment = await findDeployment(aws, name);
  if (deployment) return deployment;
  throw new Error(
    `There is no lab "${name}" in ${aws.region}. ${await otherLabs(aws.ec2)}` +
      `Check --name, --region and --aws-profile, or make it with \`tunelab deploy ${labFlags(name)}\`.`,
  );
}

async function otherLabs(ec2: EC2Client): Promise<string> {
  const names = new Set((await findInstances(ec2, TAGS.lab)).map(({ labName }) => `"${labName}"`));
  return names.size > 0 ? `It has ${[...names].join(', ')}. ` : '';
}

export function isStopped({ hosts }: Deployment): boolean {
  return hosts.some(({ instance }) => instance.state === 'stopped' || instance.state === 'stopping');
}

export function stoppedAdvice({ name }: Deployment): string {
  return `The lab is stopped; its disks still cost. Start it with \`tunelab extend ${labFlags(name)}\`.`;
}
