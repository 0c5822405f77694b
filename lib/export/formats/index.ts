import { ansible } from './ansible';
import { bottlerocket } from './bottlerocket';
import { bundle } from './bundle';
import { karpenter } from './karpenter';
import { pod } from './pod';
import { sysctlD } from './sysctl-d';
import { tuned } from './tuned';

export const FORMATS = { bundle, 'sysctl.d': sysctlD, tuned, ansible, bottlerocket, karpenter, pod };

export type FormatName = keyof typeof FORMATS;
