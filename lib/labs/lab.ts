import type { Role } from '../tuning';

export const DEFAULT_TIMEOUT_SECONDS = 120;

export interface RunOptions {
  /** The command is ended after this long. Default: `DEFAULT_TIMEOUT_SECONDS`. */
  readonly timeoutSeconds?: number;
  /** Files that will be fetched next with `get`, so that a slow transport can send them with the result. */
  readonly produces?: readonly string[];
  /** The command downloads, so a host cut off from the network borrows the machine's. */
  readonly online?: boolean;
  /** Which of the server's addresses the command will use, for a client that must move to reach it. */
  readonly link?: number;
  readonly signal?: AbortSignal;
}

export interface RunResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The user can no longer reach the lab, as when credentials expire. Waiting will not help. */
export class AccessLost extends Error {
  override readonly name = 'AccessLost';
}

/**
 * A machine or namespace with the engine, `tunelab-host`, on its PATH. Commands run as root in the
 * host's work folder, to which paths are relative. A method rejects only when the host cannot be
 * reached, time runs out or the signal fires.
 */
export interface Host {
  /** `server`, `client`, `client-2`… */
  readonly name: string;
  readonly role: Role;
  /** It only sends load, and no tuning is applied to it. */
  readonly untuned?: boolean;
  /** Where hosts share a kernel: the CPUs that its commands run on. */
  readonly cpus?: readonly number[];
  /** Each word arrives as it is given: no shell reads it. */
  run(command: readonly string[], options?: RunOptions): Promise<RunResult>;
  /** Makes any missing folders. */
  put(path: string, content: Uint8Array | string): Promise<void>;
  get(path: string): Promise<Buffer>;
  /** Where hosts share a kernel: the words that put another host's command on this one's network and CPUs. */
  launcher?(link?: number): string[];
}

export function clientName(index: number): string {
  return index === 0 ? 'client' : `client-${index + 1}`;
}

export function serverName(index: number): string {
  return index === 0 ? 'server' : `server-${index + 1}`;
}

export type LabKind = 'local' | 'vm' | 'aws' | 'ssh';

/** What a result needs to say about one of several server hosts. */
export interface ServerIdentity {
  /** The host's name: `server`, `server-2`… */
  readonly name: string;
  /** What sets it apart, such as `c8g.xlarge` or `kernel 6.12`. Copies of one machine have the same. */
  readonly machine: string;
  /** US dollars, on demand; null when free or unknown. */
  readonly pricePerHour: number | null;
}

/** What a result needs to say about the lab that gave it. */
export interface LabIdentity {
  readonly kind: LabKind;
  readonly name: string;
  /** Figures from an emulated CPU show behaviour and measure nothing. */
  readonly emulated: boolean;
  /** The hosts share one kernel, so a sender's CPU also does its receiver's network work. */
  readonly sharedKernel: boolean;
  /** US dollars, on demand, for all hosts; null when free or unknown. */
  readonly pricePerHour: number | null;
  /** The first server's part of that price. */
  readonly serverPricePerHour?: number | null;
  /** Every server host, in a lab that has more than one. */
  readonly servers?: readonly ServerIdentity[];
  /** The clients' one tuning, whatever the server's. Default: `CLIENT_TUNING`. */
  readonly clientTuning?: string;
  /** Time to leave between trials, for networks that burst on credit. */
  readonly restSeconds: number;
  /** A rough figure, for estimates. */
  readonly rebootSeconds: number;
}

export interface LabServer {
  readonly host: Host;
  readonly addresses: readonly string[];
}

/** A server and its clients, ready for commands. */
export interface Lab {
  readonly identity: LabIdentity;
  readonly server: Host;
  readonly clients: readonly Host[];
  /** The server's address on each of its interfaces; client N uses address N modulo their number. */
  readonly serverAddresses: readonly string[];
  /** Every server host, in a lab that has more than one. The first is `server`. See servers.ts. */
  readonly servers?: readonly LabServer[];
  /** Keeps the cost guard from stopping the hosts for at least this long. Absent without a guard. */
  lease?(seconds: number): Promise<void>;
  /** On hosts that are not ours, shows what the tunings would change, and rejects unless the user agrees. */
  approve?(tunings: readonly string[]): Promise<void>;
  /**
   * Another set of hosts like these, on the same CPUs, with a network of its own. It ends with this lab.
   * With `onAllCpus`, its server may use the clients' CPUs too.
   */
  copy?(options?: { readonly onAllCpus?: boolean }): Promise<Lab>;
  /** Lets go of the hosts. A lab that lives only as long as the command vanishes. */
  close(): Promise<void>;
}

export interface LabOptions {
  /** Which of several labs of one kind. */
  readonly name: string;
  /** The flags that the lab's kind declares in kinds.ts, by their camel-case names. */
  readonly flags: Readonly<Record<string, unknown>>;
  readonly onProgress: (message: string) => void;
  /** Asks the user; true under `--yes`, and an error when nobody can answer. */
  readonly confirm: (question: string) => Promise<boolean>;
  readonly signal?: AbortSignal;
}

export interface Check {
  readonly name: string;
  readonly outcome: 'ok' | 'warning' | 'problem';
  /** What was found and, unless all is well, the fix. */
  readonly detail: string;
}

/** What a command tells the user about a lab, as labelled lines. */
export type Summary = Readonly<Record<string, string>>;

/** One kind of lab. The optional methods are absent where the lab does not outlive a command. */
export interface LabProvider {
  open(options: LabOptions): Promise<Lab>;
  doctor(options: LabOptions): Promise<Check[]>;
  deploy?(options: LabOptions, tuning: string | undefined): Promise<Summary>;
  destroy?(options: LabOptions): Promise<Summary>;
  /** Moves the deadline, by `ttl` such as `90m` or by the lab's own, and starts a stopped lab. */
  extend?(options: LabOptions, ttl: string | undefined): Promise<Summary>;
  /** Hands the terminal to a shell on the named host, and gives its exit status. */
  shell(options: LabOptions, host: string): Promise<number>;
}
