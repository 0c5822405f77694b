import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { creationOrder, resolve } from './intrinsics';
import { disruptions } from './schemas';
import { ACCOUNT, REGION } from './world';

/**
 * CloudFormation's life cycle: dependency order, updates of what changed, clean-up and rollback.
 * moto's own has no rollback, runs no custom resource and deletes in any order.
 * `typeOf(name)` gives a type's create(resource), update(resource, oldProperties) and delete(resource).
 */
export class Stack {
  status = 'REVIEW_IN_PROGRESS';
  createdAt = new Date();
  /** By logical id, in the order of creation. */
  resources = new Map();
  events = [];
  outputs = {};
  /** `{ body, template, parameters, tags }`, as last deployed. */
  version = undefined;

  constructor(name, typeOf) {
    this.name = name;
    this.id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${name}/${randomUUID()}`;
    this.typeOf = typeOf;
  }

  async deploy(version) {
    const previous = this.version;
    const verb = previous ? 'UPDATE' : 'CREATE';
    this.enter(`${verb}_IN_PROGRESS`, 'User Initiated');
    try {
      await this.converge(version);
    } catch {
      return previous ? this.rollBackTo(previous) : this.removeAll('ROLLBACK');
    }
    await this.cleanUp();
    this.enter(`${verb}_COMPLETE`);
  }

  async rollBackTo(previous) {
    this.enter('UPDATE_ROLLBACK_IN_PROGRESS');
    try {
      await this.converge(previous);
    } catch {
      return this.enter('UPDATE_ROLLBACK_FAILED');
    }
    await this.cleanUp();
    this.enter('UPDATE_ROLLBACK_COMPLETE');
  }

  async removeAll(verb = 'DELETE') {
    this.enter(`${verb}_IN_PROGRESS`, verb === 'DELETE' ? 'User Initiated' : undefined);
    const ids = this.version ? creationOrder(this.version.template) : [];
    const allGone = await this.remove(
      [...this.resources.keys()].sort((a, b) => ids.indexOf(a) - ids.indexOf(b)),
    );
    this.enter(`${verb}_${allGone ? 'COMPLETE' : 'FAILED'}`);
  }

  async converge(version) {
    const stackTagsChanged = !isDeepStrictEqual(this.version?.tags, version.tags);
    this.version = version;
    const { template } = version;
    const scope = this.scope();
    const applies = ({ Condition }) => !Condition || resolve({ Condition }, scope);
    for (const logicalId of creationOrder(template).filter((id) => applies(template.Resources[id]))) {
      const { Type, Properties = {}, DeletionPolicy } = template.Resources[logicalId];
      const properties = resolve(Properties, scope);
      const resource = this.resources.get(logicalId);
      if (!resource) await this.create({ logicalId, type: Type, properties, DeletionPolicy });
      else if (stackTagsChanged || !isDeepStrictEqual(resource.properties, properties)) {
        await this.update(resource, properties, { stackTagsChanged });
      }
    }
    const outputs = Object.entries(template.Outputs ?? {}).filter(([, output]) => applies(output));
    this.outputs = Object.fromEntries(outputs.map(([key, { Value }]) => [key, resolve(Value, scope)]));
  }

  create(definition) {
    const id = `${this.name}-${definition.logicalId}`.slice(0, 50) + `-${randomUUID().slice(0, 8)}`;
    const resource = { ...definition, stack: this, id, attributes: {} };
    this.resources.set(resource.logicalId, resource);
    return this.step('CREATE', resource, (type) => type.create(resource));
  }

  /** The lab replaces a part by giving it a new logical id, so any other replacement is a fault. */
  update(resource, properties, options) {
    const oldProperties = resource.properties;
    return this.step('UPDATE', resource, (type) => {
      const causes = Object.values(disruptions(resource.type, oldProperties, properties, options)).flat();
      if (causes.length > 0) throw new Error(`CloudFormation would replace or restart it, for ${causes}.`);
      resource.properties = properties;
      return type.update(resource, oldProperties);
    });
  }

  cleanUp() {
    return this.remove([...this.resources.keys()].filter((id) => !(id in this.version.template.Resources)));
  }

  async remove(logicalIds) {
    try {
      for (const resource of logicalIds.map((id) => this.resources.get(id)).reverse()) {
        if (resource.DeletionPolicy === 'Retain') continue;
        await this.step('DELETE', resource, (type) => type.delete(resource));
        this.resources.delete(resource.logicalId);
      }
      return true;
    } catch {
      return false;
    }
  }

  async step(verb, resource, work) {
    this.record(resource, `${verb}_IN_PROGRESS`);
    try {
      await work(this.typeOf(resource.type));
      this.record(resource, `${verb}_COMPLETE`);
    } catch (error) {
      this.record(resource, `${verb}_FAILED`, error.message);
      throw error;
    }
  }

  scope() {
    const { template, parameters } = this.version;
    const declared = Object.entries(template.Parameters ?? {}).map(([name, { Type }]) => [
      name,
      Type === 'CommaDelimitedList' ? parameters[name].split(',') : parameters[name],
    ]);
    const names = {
      ...Object.fromEntries(declared),
      'AWS::AccountId': ACCOUNT,
      'AWS::Region': REGION,
      'AWS::Partition': 'aws',
      'AWS::URLSuffix': 'amazonaws.com',
      'AWS::StackId': this.id,
      'AWS::StackName': this.name,
      'AWS::NoValue': undefined,
    };
    return {
      conditions: template.Conditions,
      mappings: template.Mappings,
      ref: (name) => (name in names ? names[name] : this.resources.get(name).id),
      attribute: (logicalId, name) => {
        const { type, id, attributes } = this.resources.get(logicalId);
        if (type.startsWith('Custom::') && !(name in attributes))
          throw new Error(`${logicalId} has no ${name}.`);
        return attributes[name] ?? id;
      },
    };
  }

  enter(status, reason) {
    this.status = status;
    this.record({ logicalId: this.name, id: this.id, type: 'AWS::CloudFormation::Stack' }, status, reason);
  }

  record({ logicalId, id, type }, ResourceStatus, ResourceStatusReason) {
    this.events.unshift({
      EventId: randomUUID(),
      StackId: this.id,
      StackName: this.name,
      Timestamp: new Date(),
      LogicalResourceId: logicalId,
      PhysicalResourceId: id,
      ResourceType: type,
      ResourceStatus,
      ResourceStatusReason,
    });
  }
}
