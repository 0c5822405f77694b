import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Aws } from '../../labs/aws/clients';
import { setDeadline } from '../../labs/aws/deadline';
import { joinTuning } from '../../labs/aws-shape/parameters';
import { Store } from '../../labs/aws/store';
import { FIRST_BUNDLE_KEY } from '../../labs/provision/desired-state';
import { BUNDLE_FILE, type ResourceEvent } from './events';

/** Covers the launch of the hosts. The tuning resource moves the deadline from then on. */
const LAUNCH_SECONDS = 30 * 60;

/** The hosts depend on this resource: it runs before any is launched, and after all are gone. */
export async function manageStore(
  aws: Aws,
  { RequestType, ResourceProperties }: ResourceEvent,
): Promise<void> {
  const store = new Store(aws.s3, ResourceProperties.Bucket);
  if (RequestType === 'Delete') return store.empty();

  // A mistyped parameter fails here, before a host is paid for or touched.
  joinTuning(ResourceProperties.Tuning);
  await store.write(FIRST_BUNDLE_KEY, ownBundle());
  if (RequestType === 'Create') await setDeadline(store, LAUNCH_SECONDS);
}

/** The bundle travels inside this function's code, so a rollback of one is a rollback of both. */
export function ownBundle(): Buffer {
  return readFileSync(join(process.env.LAMBDA_TASK_ROOT ?? '', BUNDLE_FILE));
}
