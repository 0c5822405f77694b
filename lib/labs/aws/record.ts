import { KEYS, type RecordedHost } from '../aws-shape/names';
import type { Prices } from './prices';
import type { Store } from './store';

/** What each deploy leaves in the bucket for the command. */
export interface LabRecord {
  readonly hosts: readonly RecordedHost[];
  readonly ttlSeconds: number;
  readonly pricePerHour: number | null;
  /** Labs of the first release have neither of these. */
  readonly prices?: Prices;
  readonly clientTuning?: string;
}

const FORMAT = 1;

export function writeRecord(store: Store, record: LabRecord): Promise<void> {
  return store.write(KEYS.record, JSON.stringify({ format: FORMAT, ...record }));
}

/** Undefined until a deploy has got as far as the tuning. */
export async function readRecord(store: Store): Promise<LabRecord | undefined> {
  const stored = await store.read(KEYS.record);
  if (!stored) return undefined;
  const record = JSON.parse(stored.content.toString()) as LabRecord & { format: unknown };
  if (record.format !== FORMAT) {
    throw new Error(`A newer tunelab deployed this lab (format ${record.format}). Upgrade tunelab.`);
  }
  return record;
}
