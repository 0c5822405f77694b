import { GetParameterCommand } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { messageOf } from '../../../errors';
import type { Check, LabOptions } from '../../lab';
import type { Session } from '../account';
import { clientConfig, isNamed } from '../clients';
import { readDeadline } from '../deadline';
import { findDeployment, isStopped, stoppedAdvice } from '../deployment';
import { openLab } from '../lab';
import { describePrice, type LabShape, resolveShape } from '../../aws-shape';
import { keptHosts } from '../../aws-shape/replacement';
import { labFlags } from '../../aws-shape/settings';
import { withSignInAdvice } from '../sign-in';
import { findLabStack, type LabStackInfo, settingsOf } from '../stacks';
import { wantedContext } from '../wanted';
import { attempt, type Finding } from './finding';
import { checkQuota } from './quota';
import { checkRoundTrip } from './round-trip';
import { checkTypes } from './types';
import { checkZone } from './zones';

/** Where the default `cdk bootstrap` leaves its version. */
const BOOTSTRAP_PARAMETER = '/cdk-bootstrap/hnb659fds/version';

export async function doctor(session: Session, options: LabOptions): Promise<Check[]> {
  const credentials = await checkCredentials(session);
  if (credentials.outcome === 'problem') return [credentials];
  const stack = await findLabStack(session.cloudFormation, options.name);
  const shape = resolveShape(wantedContext(options, settingsOf(stack)));
  return [
    credentials,
    await attempt('bootstrap', () => checkBootstrap(session)),
    ...(await checkShape(session, shape, stack)),
    ...(await checkLab(session, shape, options)),
  ];
}

/** Whether this account can launch this lab here. */
export function checkShape(
  session: Session,
  shape: LabShape,
  stack: LabStackInfo | undefined,
): Promise<Check[]> {
  const kept = keptHosts(stack ? resolveShape(settingsOf(stack)) : shape, shape);
  return Promise.all([
    attempt('instance types', () => checkTypes(session.ec2, shape)),
    attempt('zone', () => checkZone(session.ec2, shape)),
    attempt('vCPU quota', () => checkQuota(session, shape, kept)),
  ]);
}

export async function accountIdOf({ profile, region }: Session): Promise<string> {
  const sts = withSignInAdvice(new STSClient(clientConfig({ profile, region })), profile);
  return (await sts.send(new GetCallerIdentityCommand())).Account ?? '';
}

async function checkCredentials(session: Session): Promise<Check> {
  const name = 'credentials';
  try {
    return { name, outcome: 'ok', detail: `account ${await accountIdOf(session)}, in ${session.region}` };
  } catch (error) {
    return { name, outcome: 'problem', detail: messageOf(error) };
  }
}

export async function isBootstrapped({ ssm }: Session): Promise<boolean> {
  try {
    await ssm.send(new GetParameterCommand({ Name: BOOTSTRAP_PARAMETER }));
    return true;
  } catch (error) {
    if (isNamed(error, 'ParameterNotFound')) return false;
    throw error;
  }
}

async function checkBootstrap(session: Session): Promise<Finding> {
  if (await isBootstrapped(session)) return { outcome: 'ok', detail: `${session.region} is bootstrapped` };
  const fix = 'Run `npx cdk bootstrap` once, or let `tunelab deploy` do it.';
  return { outcome: 'warning', detail: `${session.region} is not bootstrapped for the CDK. ${fix}` };
}

async function checkLab(session: Session, shape: LabShape, { signal }: LabOptions): Promise<Check[]> {
  const name = 'lab';
  try {
    const lab = await findDeployment(session, shape.name);
    if (!lab) {
      const next = `\`tunelab deploy ${labFlags(shape.name)}\` makes it.`;
      return [{ name, outcome: 'ok', detail: `Not deployed; ${next} ${describePrice(shape.pricePerHour)}` }];
    }
    if (isStopped(lab)) return [{ name, outcome: 'warning', detail: stoppedAdvice(lab) }];
    const roundTrip = await checkRoundTrip(await openLab(session, lab), signal);
    const deadline = (await readDeadline(lab.store)).toISOString();
    return [
      { name, outcome: 'ok', detail: `running; stops at ${deadline} unless used` },
      { name: 'round trip', ...roundTrip },
    ];
  } catch (error) {
    signal?.throwIfAborted();
    return [{ name, outcome: 'problem', detail: messageOf(error) }];
  }
}
