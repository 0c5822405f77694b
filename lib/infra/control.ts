import { CustomResource, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { Provider } from 'aws-cdk-lib/custom-resources';
import { Construct } from 'constructs';
import { KEYS } from '../labs/aws-shape/names';
import type { TuningParts } from '../labs/aws-shape/parameters';
import type { Bundle } from '../labs/provision';
import { Functions } from './functions';
import { CONVERGE_LIMIT_MINUTES, STORE_TYPE, type StoreProperties } from './handler/events';
import { permitBackstop, permitDeployHandler } from './permissions';

export interface ControlProps {
  readonly bundle: Bundle;
  readonly tuning: TuningParts;
}

/** All that is there before the first host and after the last: the bucket, the handler and the backstop. */
export class Control extends Construct {
  readonly bucket: Bucket;
  readonly serviceToken: string;

  constructor(scope: Construct, id: string, { bundle, tuning }: ControlProps) {
    super(scope, id);
    // The store resource empties it: `autoDeleteObjects` would leave a log group behind.
    this.bucket = new Bucket(this, 'Bucket', {
      encryption: BucketEncryption.S3_MANAGED,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.DESTROY,
      lifecycleRules: [KEYS.inbox, KEYS.outbox].map((prefix) => ({
        prefix,
        expiration: Duration.days(1),
        abortIncompleteMultipartUploadAfter: Duration.days(1),
      })),
    });
    const functions = new Functions(this, 'Functions', bundle);
    const provider = this.provider(functions);
    this.serviceToken = provider.serviceToken;
    this.backstop(functions);

    const properties: StoreProperties = {
      Bucket: this.bucket.bucketName,
      Tuning: tuning,
      BundleSha256: bundle.sha256,
    };
    new CustomResource(this, 'Store', {
      resourceType: STORE_TYPE,
      serviceToken: this.serviceToken,
      properties,
    });
  }

  private provider(functions: Functions): Provider {
    const role = functions.role('HandlerRole');
    permitDeployHandler(role, this.bucket);
    return new Provider(this, 'Provider', {
      onEventHandler: functions.add('OnEvent', 'onEvent', role),
      isCompleteHandler: functions.add('IsComplete', 'isComplete', role),
      queryInterval: Duration.seconds(10),
      // The handler gives up first, and says what it was waiting for.
      totalTimeout: Duration.minutes(CONVERGE_LIMIT_MINUTES + 5),
      logGroup: functions.logGroup,
      frameworkOnEventRole: functions.role('ProviderRole'),
      frameworkCompleteAndTimeoutRole: functions.role('WaiterRole'),
      disableWaiterStateMachineLogging: true,
    });
  }

  private backstop(functions: Functions): void {
    const role = functions.role('BackstopRole');
    permitBackstop(role, this.bucket);
    const event = RuleTargetInput.fromObject({ bucket: this.bucket.bucketName });
    new Rule(this, 'Backstop', {
      description: "Stops a tunelab lab's hosts once its deadline has passed",
      schedule: Schedule.rate(Duration.minutes(5)),
      targets: [new LambdaFunction(functions.add('Backstop', 'backstop', role), { event })],
    });
  }
}
