import { randomUUID } from 'node:crypto';
import { parse } from 'yaml';
import { Stack } from './stack';
import { ACCOUNT, awsError, REGION } from './world';

const invalid = (message) => awsError('ValidationError', message);
const pairs = (object, keyName, valueName) =>
  Object.entries(object ?? {}).map(([key, value]) => ({ [keyName]: key, [valueName]: value }));

/** The calls that `cdk`, the handler and the command make, each method named after its action. */
export class CloudFormation {
  stacks = [];
  changeSets = [];

  constructor(typeOf, readUrl) {
    this.typeOf = typeOf;
    this.readUrl = readUrl;
  }

  get live() {
    return this.stacks.filter(({ status }) => status !== 'DELETE_COMPLETE');
  }

  /** A deleted stack answers to its id only. */
  find(name) {
    const stack = this.stacks.find(({ id }) => id === name) ?? this.live.find((each) => each.name === name);
    if (!stack) throw invalid(`Stack with id ${name} does not exist`);
    return stack;
  }

  DescribeStacks({ StackName }, region) {
    const stacks = StackName ? [this.find(StackName)] : this.live.filter(() => region === REGION);
    return {
      Stacks: stacks.map(({ id, name, status, createdAt, version, outputs }) => ({
        StackId: id,
        StackName: name,
        StackStatus: status,
        Description: version?.template.Description,
        CreationTime: createdAt,
        EnableTerminationProtection: false,
        Parameters: pairs(version?.parameters, 'ParameterKey', 'ParameterValue'),
        Outputs: pairs(outputs, 'OutputKey', 'OutputValue'),
        Tags: version?.tags ?? [],
      })),
    };
  }

  DescribeStackEvents({ StackName }) {
    return { StackEvents: this.find(StackName).events };
  }

  DescribeEvents() {
    return { OperationEvents: [] };
  }

  GetTemplate({ StackName }) {
    return { TemplateBody: this.find(StackName).version?.body ?? '' };
  }

  async CreateChangeSet({ StackName, ChangeSetName, ChangeSetType, Parameters = [], Tags = [], ...source }) {
    const body = source.TemplateBody ?? (await this.readUrl(source.TemplateURL));
    const template = body.startsWith('{') ? JSON.parse(body) : parse(body);
    const existing = this.live.find(({ name }) => name === StackName);
    if (
      ChangeSetType === 'UPDATE' &&
      !/^(CREATE|UPDATE|UPDATE_ROLLBACK)_COMPLETE$/.test(this.find(StackName).status)
    ) {
      throw invalid(`Stack:${existing.id} is in ${existing.status} state and can not be updated.`);
    }
    const parameters = parameterValues(template, Parameters, existing?.version?.parameters);
    const stack = existing ?? new Stack(StackName, this.typeOf);
    if (!existing) this.stacks.push(stack);
    const id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:changeSet/${ChangeSetName}/${randomUUID()}`;
    this.changeSets.push({
      id,
      name: ChangeSetName,
      stack,
      version: { body, template, parameters, tags: Tags },
    });
    return { Id: id, StackId: stack.id };
  }

  changeSet({ ChangeSetName, StackName }) {
    return this.changeSets.find(
      ({ id, name, stack }) =>
        id === ChangeSetName || (name === ChangeSetName && [stack.name, stack.id].includes(StackName)),
    );
  }

  DescribeChangeSet(input) {
    const changeSet = this.changeSet(input);
    if (!changeSet)
      throw awsError('ChangeSetNotFound', `ChangeSet [${input.ChangeSetName}] does not exist`, 404);
    const { id, name, stack, version } = changeSet;
    const added = Object.entries(version.template.Resources).filter(
      ([logicalId]) => !stack.resources.has(logicalId),
    );
    return {
      ChangeSetId: id,
      ChangeSetName: name,
      StackId: stack.id,
      StackName: stack.name,
      Status: 'CREATE_COMPLETE',
      ExecutionStatus: 'AVAILABLE',
      CreationTime: new Date(),
      Changes: added.map(([LogicalResourceId, { Type }]) => ({
        Type: 'Resource',
        ResourceChange: { Action: 'Add', LogicalResourceId, ResourceType: Type },
      })),
    };
  }

  DeleteChangeSet(input) {
    const changeSet = this.changeSet(input);
    this.changeSets = this.changeSets.filter((other) => other !== changeSet);
    return {};
  }

  ExecuteChangeSet(input) {
    const { stack, version } = this.changeSet(input);
    void stack.deploy(version);
    return this.DeleteChangeSet(input);
  }

  DeleteStack({ StackName }) {
    void this.find(StackName).removeAll();
    return {};
  }
}

function parameterValues({ Parameters: declared = {} }, given, previous = {}) {
  const unknown = given.find(({ ParameterKey }) => !(ParameterKey in declared));
  if (unknown) throw invalid(`Parameters: [${unknown.ParameterKey}] do not exist in the template`);
  const values = Object.entries(declared).map(([name, { Default, AllowedValues }]) => {
    const { ParameterValue, UsePreviousValue } =
      given.find(({ ParameterKey }) => ParameterKey === name) ?? {};
    const value = String(UsePreviousValue === 'true' ? previous[name] : (ParameterValue ?? Default));
    if (AllowedValues && !AllowedValues.map(String).includes(value)) {
      throw invalid(`Parameter '${name}' must be one of AllowedValues`);
    }
    return [name, value];
  });
  return Object.fromEntries(values);
}
