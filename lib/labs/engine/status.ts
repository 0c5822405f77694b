import type { Choice } from '../../tuning';

/**
 * `changed`: reads as wanted, and differs from the original that the engine saved.
 * `already`: reads as wanted, and the untouched host was like that (or the cost cannot be there).
 * Neither depends on which tuning came before.
 */
export type State = 'changed' | 'already' | 'unsupported' | 'pending-reboot' | 'failed';

export interface SettingStatus {
  readonly kind: string;
  /** With the interface where each has its own: `gro@eth0`. */
  readonly key: string;
  readonly wanted: string;
  /** As read from the host just now; empty when it cannot be read. */
  readonly found: string;
  readonly state: State;
  readonly reason?: string;
}

export interface SettingReading {
  /** With the interface where each has its own: `gro@eth0`. */
  readonly key: string;
  /** Absent if the host has no such setting. */
  readonly found?: string;
  /** What it would read once written. Absent if the host cannot take the value. */
  readonly wanted?: string;
  /** Why either is absent. */
  readonly reason?: string;
}

export interface TweakStatus {
  readonly name: string;
  readonly choice: Choice;
  readonly state: State;
  readonly reason?: string;
  readonly settings: readonly SettingStatus[];
}

export interface HostStatus {
  /** The tuning last asked for; `stock` on an untouched or reverted host. */
  readonly tuning: string;
  readonly state: 'converged' | 'pending-reboot' | 'failed';
  /** When failed: a line for each thing that is wrong. */
  readonly reason?: string;
  /** The part of the reason that is about the server, and not about a setting. */
  readonly serverFailure?: string;
  readonly bootId: string;
  /** The server that the host runs; null on a client, and until one is started. */
  readonly server: string | null;
  /** The id of that server's container image, if it has one. */
  readonly image?: string;
  readonly tweaks: readonly TweakStatus[];
  /** Things that every result must repeat, such as a failed upstream build. */
  readonly notices: readonly string[];
}

/**
 * What a host is: `machineId`, `os`, `kernel`, `architecture`, `cpuModel`, `cpus` (a list, such as `0-3`),
 * `interfaces`, `queues`, `driver`, `driverVersion`, `cmdline`, `defaultServer`, `defaultLoad`,
 * `version.PROGRAM`, `vulnerability.NAME` and, on EC2, `instanceId`, `instanceType` and `imageId`.
 * `hugepages` and a few `sysctl.KEY` are as the host had them before any tuning.
 */
export type HostFacts = Readonly<Record<string, string>>;
