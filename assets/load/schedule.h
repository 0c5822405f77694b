// When each of one thread's open-loop requests is due. It depends on nothing that the server does.
#pragma once

#include "load/options.h"

struct schedule {
  int64_t due;
  // The part of a nanosecond that `due` leaves out, so that rounding never adds up.
  double fraction;
  double interval;
  bool poisson;
  uint64_t random;
};

void schedule_start(struct schedule *schedule, const struct options *options, int thread,
                    int64_t start);

// Goes on after a `pause` that ends at `begin`. Even arrivals go on from the end of the `warmup`,
// so that measured time gets its exact share however a turn's length divides by the interval.
void schedule_resume(struct schedule *schedule, int64_t pause, int64_t begin, int64_t warmup);

// Moves past `count` requests. Above 1, Poisson arrivals get the right mean but not the spread.
void schedule_advance(struct schedule *schedule, uint64_t count);
