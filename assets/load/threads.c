#include "load/threads.h"

#include <math.h>
#include <string.h>

#include "common/clock.h"
#include "common/cpus.h"
#include "common/fail.h"
#include "load/worker.h"

static struct run run;
static struct worker *workers;
static int count;

bool threads_start(const struct options *options) {
  struct cpu_list cpus;
  cpus_allowed(0, &cpus);
  count = options->threads;
  pthread_barrier_init(&run.barrier, NULL, (unsigned)count + 1);
  workers = allocate(count, sizeof *workers);
  for (int index = 0; index < count; index++) {
    struct worker *worker = &workers[index];
    worker->options = options;
    worker->run = &run;
    worker->index = index;
    worker->cpu = options->pin_cpus ? cpus.ids[index % cpus.count] : -1;
    worker->connection_count =
        options->connections / count + (index < options->connections % count);
    int error = pthread_create(&worker->thread, NULL, worker_run, worker);
    if (error)
      fail("cannot start thread %d of %d: %s", index + 1, count, strerror(error));
  }
  pthread_barrier_wait(&run.barrier);
  bool connected = false, has_starting_users = false;
  for (int index = 0; index < count; index++) {
    connected |= workers[index].ever_connected;
    has_starting_users |= workers[index].starting_users > 0;
  }
  return connected && !has_starting_users;
}

void threads_take_turn(int64_t begin, int64_t warmup, int64_t duration) {
  run.begin = begin;
  run.warmup = warmup;
  run.duration = duration;
  pthread_barrier_wait(&run.barrier);
  pthread_barrier_wait(&run.barrier);
}

void threads_take_single_turn(int64_t begin, int64_t duration) {
  run.is_single = true;
  threads_take_turn(begin, duration, 0);
  run.is_single = false;
}

void threads_check_all(void) {
  run.checks_all = true;
}

bool threads_step(int step, struct step *sum) {
  *sum = (struct step){.silence = INT64_MAX};
  if (step >= workers->tally.step_count)
    return false;
  for (int index = 0; index < count; index++) {
    const struct step *own = &workers[index].tally.steps[step];
    sum->responses += own->responses;
    sum->slowest = later(sum->slowest, own->slowest);
    sum->silence = earlier(sum->silence, own->silence);
  }
  return true;
}

struct progress threads_progress(void) {
  struct progress sum = {0};
  for (int index = 0; index < count; index++) {
    const struct tally *tally = &workers[index].tally;
    sum.responses += tally->responses;
    sum.in_time += tally->in_time;
    sum.errors += tally->error_count;
    sum.slowest = later(sum.slowest, tally->slowest);
  }
  return sum;
}

void threads_interrupt(void) {
  run.interrupted_at = clock_now();
}

bool threads_were_interrupted(void) {
  return run.interrupted_at != 0;
}

static void record_rates(struct histogram *rates, const struct tally *tally) {
  int seconds = tally_whole_seconds(tally);
  for (int second = 0; second < seconds; second++)
    histogram_record(rates, (int64_t)tally->series[second], 1);
  if (!seconds)
    histogram_record(rates, llround(tally_per_second(tally, tally->in_time)), 1);
}

void threads_finish(struct outcome *outcome) {
  run.over = true;
  pthread_barrier_wait(&run.barrier);
  tally_open(&outcome->total, workers->options);
  for (int index = 0; index < count; index++) {
    pthread_join(workers[index].thread, NULL);
    tally_add(&outcome->total, &workers[index].tally);
    record_rates(&outcome->thread_rates, &workers[index].tally);
  }
  outcome->interrupted = threads_were_interrupted();
}
