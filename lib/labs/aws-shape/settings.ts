/** What shapes a lab on AWS. Each is also a context key of the CDK app. */
export interface LabSettings {
  /** Tells labs in one account and region apart. Default: `tunelab`. */
  readonly name?: string;
  /** One type, or several between commas for a server of each. Default: `c5n.xlarge`. */
  readonly serverType?: string;
  /** Instances of each kind of server. Default: 1. */
  readonly copies?: number;
  /** Default: `c5n.4xlarge`. */
  readonly clientType?: string;
  /** Client hosts. Default: 1. */
  readonly clients?: number;
  /** The clients' one tuning, whatever the server's. Default: `stock,+base-sysctls`. */
  readonly clientTuning?: string;
  /** Network interfaces of the server. Default: 1. */
  readonly interfaces?: number;
  /** `al2023` or `al2`. Default: `al2023`. */
  readonly os?: string;
  /** `6.1` (the default), `6.12` or `6.18`; on `al2`, `4.14` (the default) or `5.10`. A list gives a server of each. */
  readonly kernel?: string;
  /** An Amazon Linux image, or a list for a server of each. Default: the newest of `os` and `kernel` at launch. */
  readonly ami?: string;
  /** A zone's name (`us-east-2b`) or id (`use2-az2`). Default: the region's first. */
  readonly zone?: string;
  /** `cluster`, or `none` where EC2 has no room for a group. Default: `cluster`. */
  readonly placement?: string;
  /** Cores that the server keeps. Default: all. */
  readonly serverCores?: number;
  /** 1 turns the server's hyper-threading off. Default: the type's own. */
  readonly threadsPerCore?: number;
  /** How long unused hosts run, such as `90m` or `3h`. Default: `2h`. */
  readonly ttl?: string;
  /** An existing VPC, with `subnetId`. Default: a new one. */
  readonly vpcId?: string;
  /** A subnet of `vpcId` from which hosts can reach the internet. */
  readonly subnetId?: string;
  /** An EC2 key pair. Default: none; `tunelab shell` goes through SSM. */
  readonly keyName?: string;
  /** Addresses that may reach port 22, with `keyName`. Default: none. */
  readonly sshCidr?: string;
  /** `article` builds libreactor and twrk beside the built-in tools; `built-in` skips them. Default: `article`. */
  readonly tools?: string;
  /** Other sources for those builds: `twrk=COMMIT,libreactor=URL#COMMIT`. Default: the article's commits. */
  readonly pins?: string;
}

export const SETTING_TYPES: Readonly<Record<keyof LabSettings, 'text' | 'number'>> = {
  name: 'text',
  serverType: 'text',
  copies: 'number',
  clientType: 'text',
  clients: 'number',
  clientTuning: 'text',
  interfaces: 'number',
  os: 'text',
  kernel: 'text',
  ami: 'text',
  zone: 'text',
  placement: 'text',
  serverCores: 'number',
  threadsPerCore: 'number',
  ttl: 'text',
  vpcId: 'text',
  subnetId: 'text',
  keyName: 'text',
  sshCidr: 'text',
  tools: 'text',
  pins: 'text',
};

export const DEFAULT_NAME = 'tunelab';

export function stackNameFor(name: string): string {
  return name === DEFAULT_NAME ? name : `${DEFAULT_NAME}-${name}`;
}

export function labNameOf(stackName: string): string {
  return stackName.replace(`${DEFAULT_NAME}-`, '');
}

/** A `tunelab` command for the lab, which works in a shell that has another region or none. */
export function labCommand(verb: string, name: string, region: string): string {
  return `tunelab ${verb} --lab aws${name === DEFAULT_NAME ? '' : ` --name ${name}`} --region ${region}`;
}
