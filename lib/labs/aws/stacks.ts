import {
  type CloudFormationClient,
  paginateDescribeStacks,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { TAGS } from '../aws-shape/names';
import { type LabContext, readContext } from '../aws-shape/context';

/** A stack that is one lab and nothing else. A lab inside someone's own stack has no such tag. */
export interface LabStackInfo {
  readonly labName: string;
  readonly id: string;
  readonly name: string;
  readonly status: string;
  readonly outputs: Readonly<Record<string, string>>;
}

export async function listLabStacks(client: CloudFormationClient): Promise<LabStackInfo[]> {
  const stacks: Stack[] = [];
  for await (const { Stacks = [] } of paginateDescribeStacks({ client }, {})) stacks.push(...Stacks);
  return stacks.flatMap(
    ({ StackId = '', StackName = '', StackStatus = '', ParentId, Tags = [], Outputs = [] }) => {
      const labName = Tags.find(({ Key }) => Key === TAGS.lab)?.Value;
      if (labName === undefined || ParentId !== undefined) return [];
      const outputs = Object.fromEntries(
        Outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]),
      );
      return [{ labName, id: StackId, name: StackName, status: StackStatus, outputs }];
    },
  );
}

export async function findLabStack(
  client: CloudFormationClient,
  name: string,
): Promise<LabStackInfo | undefined> {
  const stacks = (await listLabStacks(client)).filter(({ labName }) => labName === name);
  if (stacks.length <= 1) return stacks[0];
  const names = stacks.map((stack) => stack.name).join(' and ');
  throw new Error(`The stacks ${names} each have a lab called "${name}". Rename or remove one with \`cdk\`.`);
}

/** The context of the stack's last deploy that succeeded. */
export function settingsOf(stack: LabStackInfo | undefined): LabContext {
  return readContext(JSON.parse(stack?.outputs.Settings ?? '{}') as Record<string, unknown>);
}
