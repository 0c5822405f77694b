#include "load/schedule.h"

#include <math.h>

#include "common/clock.h"
#include "load/random.h"

static double next_exponential(uint64_t *state) {
  return -log((double)((random_next(state) >> 11) + 1) * 0x1p-53);
}

static void move(struct schedule *schedule, double intervals) {
  double step = schedule->fraction + intervals * schedule->interval;
  schedule->due += (int64_t)step;
  schedule->fraction = step - (double)(int64_t)step;
}

void schedule_start(struct schedule *schedule, const struct options *options, int thread,
                    int64_t start) {
  uint64_t seed = options->seed;
  *schedule = (struct schedule){
      .due = start,
      .interval = (double)SECOND * options->threads / options->rate,
      .poisson = options->poisson,
      .random = random_next(&seed) + (uint64_t)thread,
  };
  // Even threads take turns; otherwise they would all fire at the same instant.
  move(schedule,
       schedule->poisson ? next_exponential(&schedule->random) : (double)thread / options->threads);
}

void schedule_resume(struct schedule *schedule, int64_t pause, int64_t begin, int64_t warmup) {
  schedule->due += pause;
  if (schedule->poisson)
    return;
  schedule->due += warmup;
  move(schedule, -floor((double)(schedule->due - begin) / schedule->interval));
}

void schedule_advance(struct schedule *schedule, uint64_t count) {
  move(schedule, (double)count * (schedule->poisson ? next_exponential(&schedule->random) : 1));
}
