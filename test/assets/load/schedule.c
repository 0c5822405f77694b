#include "load/schedule.h"

#include <math.h>

#include "common/clock.h"
#include "common/expect.h"

static struct options options;

static struct schedule started(int thread) {
  struct schedule schedule;
  schedule_start(&schedule, &options, thread, 0);
  return schedule;
}

static void even_arrivals_do_not_drift(void) {
  options = (struct options){.threads = 1, .rate = 300000};
  struct schedule schedule = started(0);
  for (int request = 0; request < 300000; request++)
    schedule_advance(&schedule, 1);
  EXPECT(labs(schedule.due - SECOND) <= 1, "a second's requests took %ld ns", schedule.due);
}

static void threads_take_turns(void) {
  options = (struct options){.threads = 4, .rate = 1000};
  for (int thread = 0; thread < 4; thread++)
    EXPECT(started(thread).due == thread * MILLISECOND, "thread %d", thread);
}

// Of exponential gaps, a share of 1/e is longer than the mean.
static void poisson_gaps_are_exponential(void) {
  enum { GAPS = 200000 };
  options = (struct options){.threads = 1, .rate = 1000, .poisson = true, .seed = 7};
  struct schedule schedule = started(0);
  int long_gaps = 0;
  for (int gap = 0; gap < GAPS; gap++) {
    int64_t before = schedule.due;
    schedule_advance(&schedule, 1);
    long_gaps += schedule.due - before > MILLISECOND;
  }
  EXPECT(fabs((double)schedule.due / GAPS / MILLISECOND - 1) < 0.01, "ended at %ld", schedule.due);
  EXPECT(fabs((double)long_gaps / GAPS - exp(-1)) < 0.005, "%d long gaps", long_gaps);
}

static void a_seed_repeats_and_threads_differ(void) {
  options = (struct options){.threads = 2, .rate = 10, .poisson = true, .seed = 7};
  int64_t first = started(0).due;
  EXPECT(started(0).due == first, "the same seed");
  EXPECT(started(1).due != first, "another thread");
  options.seed++;
  EXPECT(started(0).due != first && started(1).due != first, "another seed");
}

int main(void) {
  even_arrivals_do_not_drift();
  threads_take_turns();
  poisson_gaps_are_exponential();
  a_seed_repeats_and_threads_differ();
  return 0;
}
