import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DEADLINE_KEY,
  deadlineText,
  DESIRED_STATE_KEY,
  type DesiredState,
  desiredStateText,
  FIRST_BUNDLE_KEY,
  makeBundle,
  parseDeadline,
} from '../provision';
import { writeWhole } from './files';
import { SOURCE_URL } from './network';

/** The folder that is to a guest what the bucket is to an instance. */
export class GuestSource {
  constructor(private readonly folder: string) {}

  /** Gives the new generation's name. */
  publish(state: Omit<DesiredState, 'generation' | 'bundle'>): string {
    const { content, sha256 } = makeBundle();
    const generation = randomUUID();
    writeWhole(join(this.folder, FIRST_BUNDLE_KEY), content);
    const bundle = { url: `${SOURCE_URL}/${FIRST_BUNDLE_KEY}`, sha256 };
    writeWhole(join(this.folder, DESIRED_STATE_KEY), desiredStateText({ ...state, generation, bundle }));
    return generation;
  }

  get deadline(): Date {
    return parseDeadline(readFileSync(join(this.folder, DEADLINE_KEY), 'utf8'));
  }

  /** Sets the deadline this many seconds from now. */
  expireIn(seconds: number): void {
    writeWhole(join(this.folder, DEADLINE_KEY), deadlineText(new Date(Date.now() + seconds * 1000)));
  }

  /** Moves the deadline only if it would come sooner. */
  keepFor(seconds: number): void {
    if (this.deadline.getTime() < Date.now() + seconds * 1000) this.expireIn(seconds);
  }
}
