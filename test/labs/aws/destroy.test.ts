import { destroy } from '../../../lib/labs/aws/destroy';
import { listLabStacks } from '../../../lib/labs/aws/stacks';
import { STACK_DESCRIPTION, TAGS } from '../../../lib/labs/aws-shape/names';
import { AccessLost } from '../../../lib/labs/lab';
import { labInMemory, skipPauses } from '../../rigs/aws/in-memory';
import { awsError } from '../../rigs/aws/world';

skipPauses();

/** Destroys a stack that then has these statuses or errors in turn, and the last one for ever. */
function destroyThrough(...answers) {
  const lab = labInMemory();
  Object.assign(lab.stack, { StackId: 'id', Tags: [{ Key: TAGS.lab, Value: 'tunelab' }] });
  Object.assign(lab.services.cloudFormation, {
    DeleteStack() {},
    DescribeStacks({ StackName }) {
      if (!StackName) return { Stacks: [lab.stack] };
      const answer = answers.length > 1 ? answers.shift() : answers[0];
      if (answer instanceof Error) throw answer;
      return { Stacks: [{ StackStatus: answer }] };
    },
    DescribeStackEvents: () => ({
      StackEvents: [
        { LogicalResourceId: 'Vpc', ResourceStatus: 'DELETE_FAILED', ResourceStatusReason: 'in use' },
      ],
    }),
  });
  return destroy(lab.aws, { name: 'tunelab', confirm: async () => true, onProgress() {} });
}

it('waits for the deletion, through throttling', async () => {
  const summary = await destroyThrough('DELETE_IN_PROGRESS', awsError('Throttling'), 'DELETE_COMPLETE');
  expect(summary.state).toBe('destroyed');
});

it.each([
  [['DELETE_FAILED'], 'destroy it again.\nVpc: in use'],
  [['DELETE_IN_PROGRESS'], 'not deleted after 60 minutes'],
  [[new AccessLost('Sign in.'), 'DELETE_COMPLETE'], 'Sign in.'],
])('says why it stopped waiting (%#)', async (answers, message) => {
  await expect(destroyThrough(...answers)).rejects.toThrow(message);
});

it.each([
  [
    {
      Outputs: [
        { OutputKey: 'Measure', OutputValue: 'tunelab ladder --lab aws --name blue --region us-east-2' },
      ],
    },
    ['blue'],
  ],
  [{ Description: STACK_DESCRIPTION, StackName: 'tunelab' }, ['tunelab']],
  [{ Description: 'Our shop', StackName: 'tunelab-shop' }, []],
])('finds a lab whose tags were replaced, and no other stack (%#)', async (stack, names) => {
  const lab = labInMemory();
  Object.assign(lab.stack, stack, { Tags: [{ Key: 'team', Value: 'web' }] });
  expect((await listLabStacks(lab.aws.cloudFormation)).map(({ labName }) => labName)).toEqual(names);
});
