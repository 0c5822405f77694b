import type { Lab } from '../../labs/lab';
import type { ServerSpec } from '../trial';
import { armKey, type Place } from './plan';

/** An idle copy costs a few sleeping processes, and saves converging when its arm comes again. */
const MAX_COPIES = 64;

/** Gives each arm hosts to run on: its own copy of the lab where there are copies, or else its own port. */
export class Places {
  /** The least recently used comes first. */
  private places: Place[];

  constructor(private readonly lab: Lab) {
    this.places = [{ lab, instance: 0 }];
  }

  /** To be called when something else has tuned the lab. */
  forget(): void {
    for (const place of this.places.filter(({ lab }) => lab === this.lab))
      place.applied = place.clientSettings = undefined;
  }

  /** For arms that are alive at the same time. */
  async assign(specs: readonly ServerSpec[]): Promise<Place[]> {
    const { lab } = this;
    if (!lab.copy) return specs.map((_, instance) => (this.places[instance] ??= { lab, instance }));

    const free = [...this.places];
    const take = ({ onAllCpus }: ServerSpec, fits: (place: Place) => boolean): Place | undefined => {
      const index = free.findIndex((place) => place.onAllCpus === onAllCpus && fits(place));
      return index < 0 ? undefined : free.splice(index, 1)[0];
    };
    const kept = specs.map((spec) => take(spec, ({ applied }) => applied?.arm === armKey(spec)));
    const assigned: Place[] = [];
    for (const [at, spec] of specs.entries()) {
      const { onAllCpus } = spec;
      const isFull = this.places.length >= MAX_COPIES;
      assigned.push(
        kept[at] ??
          take(spec, ({ applied }) => isFull || !applied) ?? {
            lab: await lab.copy({ onAllCpus }),
            instance: 0,
            onAllCpus,
          },
      );
    }
    this.places = [...free, ...assigned];
    return assigned;
  }
}
