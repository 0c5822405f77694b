import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../errors';
import type { LabOptions, Summary } from '../lab';
import type { Session } from './account';
import { Cdk } from './cdk';
import { accountIdOf, checkShape, isBootstrapped } from './doctor';
import { findInstances } from './instances';
import { TAGS } from '../aws-shape/names';
import { parametersFor } from '../aws-shape/parameters';
import { describePrice, type LabShape, resolveShape } from '../aws-shape';
import type { LabContext } from '../aws-shape/context';
import { labFlags, stackNameFor } from '../aws-shape/settings';
import { findLabStack, type LabStackInfo, settingsOf } from './stacks';
import { wantedContext } from './wanted';

export async function deploy(
  session: Session,
  options: LabOptions,
  tuning: string | undefined,
): Promise<Summary> {
  const existing = await findLabStack(session.cloudFormation, options.name);
  const context = contextFor(options, settingsOf(existing), tuning);
  const shape = resolveShape(context);
  await refuseForeignLab(session, options.name, existing);
  refuseStuckStack(session, existing);
  await preflight(session, shape, existing, options);

  const needsBootstrap = !(await isBootstrapped(session));
  if (!(await options.confirm(question(session, shape, needsBootstrap))))
    throw new Error('Nothing was deployed.');

  const folder = mkdtempSync(join(tmpdir(), 'tunelab-deploy-'));
  try {
    const cdk = new Cdk(session, folder, options);
    if (needsBootstrap) await cdk.bootstrap(await accountIdOf(session));
    await cdk.synthesise(context);
    await cdk.deploy(tuning === undefined ? {} : parametersFor(tuning));
  } finally {
    rmSync(folder, { recursive: true, force: true });
    if (options.signal?.aborted)
      options.onProgress('A deploy that has reached CloudFormation goes on there.');
  }
  return summarise(session, options.name);
}

/** A tuning goes in parameters, and a stack with a baked stage has no `Stage` parameter. */
function contextFor(options: LabOptions, remembered: LabContext, tuning: string | undefined): LabContext {
  if (tuning === undefined) return wantedContext(options, remembered);
  const context = wantedContext(options, { ...remembered, stage: undefined });
  if (context.stage === undefined) return context;
  throw new UsageError(`Both the tuning ${tuning} and -c stage=${context.stage} are given. Drop one.`);
}

/** A second lab of one name would make both unreachable. */
async function refuseForeignLab(
  session: Session,
  name: string,
  stack: LabStackInfo | undefined,
): Promise<void> {
  const isForeign = stack
    ? stack.name !== stackNameFor(name)
    : (await findInstances(session.ec2, TAGS.lab, name)).length > 0;
  if (isForeign)
    throw new Error(
      `The lab "${name}" belongs to a CDK app of your own. Deploy that, or use another --name.`,
    );
}

/** `cdk` would ask a question here, which it cannot do without a terminal. */
function refuseStuckStack({ region }: Session, stack: LabStackInfo | undefined): void {
  if (!stack?.status.endsWith('_FAILED')) return;
  const destroy = `tunelab destroy ${labFlags(stack.labName)} --region ${region}`;
  throw new Error(`The lab's stack is in ${stack.status}. Run \`npx cdk rollback\` or \`${destroy}\` first.`);
}

async function preflight(
  session: Session,
  shape: LabShape,
  stack: LabStackInfo | undefined,
  { onProgress }: LabOptions,
): Promise<void> {
  const checks = await checkShape(session, shape, stack);
  for (const { outcome, detail } of checks) if (outcome === 'warning') onProgress(detail);
  const problems = checks.filter(({ outcome }) => outcome === 'problem').map(({ detail }) => detail);
  if (problems.length > 0) throw new Error(['Nothing was deployed.', ...problems].join('\n'));
}

function question(
  { region }: Session,
  { name, hosts, pricePerHour }: LabShape,
  needsBootstrap: boolean,
): string {
  const bootstrap = needsBootstrap
    ? ' `cdk bootstrap` runs first; its CDKToolkit stack outlives the lab.'
    : '';
  const types = hosts.map(({ type }) => type.name).join(', ');
  return `${describePrice(pricePerHour)}${bootstrap} Deploy "${name}" (${types}) in ${region}?`;
}

async function summarise({ cloudFormation, region }: Session, name: string): Promise<Summary> {
  const stack = await findLabStack(cloudFormation, name);
  if (!stack)
    throw new Error(`cdk has deployed a stack, but not to this account's ${region}. See its ARN above.`);
  const { Tuning = '', Notices = '', Price = '', Guard = '', Measure = '' } = stack.outputs;
  return {
    lab: name,
    region,
    tuning: Tuning,
    notices: Notices,
    price: Price,
    guard: Guard,
    measure: Measure,
    destroy: `tunelab destroy ${labFlags(name)} --region ${region}`,
  };
}
