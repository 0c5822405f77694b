import type { TuningParts } from '../../labs/aws-shape/parameters';
import type { RecordedHost } from '../../labs/aws-shape/names';
import type { Pins } from '../../labs/provision/pins';

export const STORE_TYPE = 'Custom::TunelabStore';
export const TUNING_TYPE = 'Custom::TunelabTuning';
/** The bundle's name in the handler's own code. */
export const BUNDLE_FILE = 'bundle.tar.gz';
/** Less than the hour after which CloudFormation gives up on a custom resource without saying why. */
export const CONVERGE_LIMIT_MINUTES = 50;

/** CloudFormation turns every number into a string, so they are strings from the start. */
export interface StoreProperties {
  readonly Bucket: string;
  readonly Tuning: TuningParts;
}

export interface TuningProperties extends StoreProperties {
  readonly Hosts: readonly RecordedHost[];
  readonly TtlSeconds: string;
  readonly PricePerHour?: string;
  readonly Tools: 'article' | 'built-in';
  readonly Pins: Pins;
  /** The handler reads neither. A change in one is what makes CloudFormation call it. */
  readonly BundleSha256: string;
  readonly DeployId?: string;
}

export interface ResourceEvent<Properties = StoreProperties> {
  readonly RequestType: 'Create' | 'Update' | 'Delete';
  readonly RequestId: string;
  readonly StackId: string;
  readonly ResourceType: string;
  readonly ResourceProperties: Properties;
}

/** What `onEvent` returns. The provider adds it to the event that `isComplete` gets. */
export interface Started {
  readonly StartedAt: number;
  readonly RollingBack: boolean;
}

export interface Completion {
  readonly IsComplete: boolean;
  readonly Data?: { readonly Tuning: string; readonly Notices: string };
}
