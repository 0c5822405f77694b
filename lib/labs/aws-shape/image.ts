import { UsageError } from '../../errors';
import type { InstanceType } from './instance-types';
import type { LabSettings } from './settings';
import { matching, oneOf } from './values';

/** The first kernel line of each is its default. */
const KERNELS = { al2023: ['6.1', '6.12', '6.18'], al2: ['4.14', '5.10'] };

/** An instance's ImageId. EC2 resolves a parameter at launch only, so a new release replaces no host. */
export function imageFor(settings: LabSettings, { architecture }: InstanceType): string {
  const os = oneOf('os', settings.os ?? 'al2023', ['al2023', 'al2']);
  if (settings.ami !== undefined) {
    if (settings.kernel !== undefined) {
      throw new UsageError('Both ami and kernel are set, but an image has its own kernel. Drop one.');
    }
    return matching(
      'ami',
      settings.ami,
      /^ami-([\da-f]{8}|[\da-f]{17})$/,
      'an image id: ami- and 17 hex digits',
    );
  }
  // JSON reads an unquoted 5.10 as 5.1.
  const typed = settings.kernel === '5.1' ? '5.10' : settings.kernel;
  const kernel = oneOf(`kernel for os=${os}`, typed ?? KERNELS[os][0]!, KERNELS[os]);
  const parameter =
    os === 'al2023'
      ? `al2023-ami-kernel-${kernel}-${architecture}`
      : `amzn2-ami-${kernel === '4.14' ? '' : `kernel-${kernel}-`}hvm-${architecture}-gp2`;
  return `resolve:ssm:/aws/service/ami-amazon-linux-latest/${parameter}`;
}
