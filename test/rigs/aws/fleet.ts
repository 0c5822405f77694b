import { join } from 'node:path';
import { TAGS } from '../../../lib/labs/aws-shape/names';
import { guestMachine, NamespaceMachine } from './real-machines';
import { ScriptedMachine } from './scripted-machine';

/** The machines behind moto's instances. */
export class Fleet {
  hosts = new Map();
  /** `{ host, tuning, reason, log }`: that scripted host fails to converge on that tuning. */
  failure = undefined;
  fullZone = undefined;

  constructor({ clients, folder, withGuest, resources }) {
    Object.assign(this, { clients, folder, withGuest, resources });
  }

  async requireRoom({ InstanceType, SubnetId, NetworkInterfaces }) {
    const propertiesOf = (wanted) => this.resources().find(({ id }) => id === wanted).properties;
    const { AvailabilityZone } = propertiesOf(
      SubnetId ?? propertiesOf(NetworkInterfaces[0].NetworkInterfaceId).SubnetId,
    );
    if (AvailabilityZone === this.fullZone) {
      throw new Error(
        `We currently do not have sufficient ${InstanceType} capacity in the Availability Zone you requested.`,
      );
    }
  }

  async launch({ InstanceId, PrivateIpAddress }, { Tags, UserData, IamInstanceProfile }) {
    const tag = (key) => Tags.find(({ Key }) => Key === key).Value;
    const [role] = this.resources().find(({ id }) => id === IamInstanceProfile).properties.Roles;
    const host = {
      name: tag('Name').split('/')[1],
      tags: Tags,
      bucket: tag(TAGS.store),
      privateAddress: PrivateIpAddress,
      folder: join(this.folder, InstanceId),
      userData: Buffer.from(UserData, 'base64').toString(),
      role,
    };
    this.hosts.set(InstanceId, { ...host, machine: await this.machineFor(host) });
  }

  machineFor(host) {
    if (!this.withGuest || host.name.startsWith('server-'))
      return new ScriptedMachine(() => this.failureOf(host));
    return host.name === 'server' ? guestMachine(host) : new NamespaceMachine(host);
  }

  async failureOf({ name, bucket }) {
    if (name !== this.failure?.host) return undefined;
    const { Body } = await this.clients.s3.getObject({ Bucket: bucket, Key: 'desired-state' });
    return (await Body.transformToString()).includes(`\ttuning\t${this.failure.tuning}\n`)
      ? this.failure
      : undefined;
  }

  async terminate(instanceId) {
    await this.hosts.get(instanceId).machine.stop();
    this.hosts.delete(instanceId);
  }

  async stateOf(instanceId) {
    const { Reservations } = await this.clients.ec2.describeInstances({ InstanceIds: [instanceId] });
    return Reservations[0].Instances[0].State.Name;
  }

  /** An agent registers only on a running instance whose role lets it. */
  async machineOf(instanceId) {
    const host = this.hosts.get(instanceId);
    if (!host || (await this.stateOf(instanceId)) !== 'running') return undefined;
    const { ManagedPolicyArns = [] } = this.resources().find(({ id }) => id === host.role).properties;
    return ManagedPolicyArns.some((arn) => arn.endsWith('/AmazonSSMManagedInstanceCore'))
      ? host.machine
      : undefined;
  }

  /** A guest has its own address, which EC2's answers must give in place of moto's. */
  withRealAddresses(xml) {
    return [...this.hosts.values()].reduce(
      (text, { privateAddress, machine }) =>
        text.replaceAll(`>${privateAddress}<`, `>${machine.address ?? privateAddress}<`),
      xml,
    );
  }
}
