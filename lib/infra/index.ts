export type { TuningParts } from '../labs/aws-shape/parameters';
export type { LabSettings } from '../labs/aws-shape/settings';
export { BenchmarkLab } from './benchmark-lab';
export type { BenchmarkLabProps } from './lab-props';
export { LabStack, type LabStackProps } from './lab-stack';
export { HostTuning, type HostTuningProps, type TunableHost } from './host-tuning';
