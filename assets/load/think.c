#include "load/think.h"

#include "common/clock.h"
#include "common/fail.h"
#include "load/worker.h"

static struct thought *thought_at(struct worker *worker, int position) {
  struct thinking *thinking = &worker->thinking;
  return &thinking->thoughts[(thinking->first + position) % worker->connection_count];
}

// Only those that began while a turn drained can end later than a new one.
static void add(struct worker *worker, struct connection *connection, int64_t ends) {
  int position = worker->thinking.count++;
  for (; position && thought_at(worker, position - 1)->ends > ends; position--)
    *thought_at(worker, position) = *thought_at(worker, position - 1);
  *thought_at(worker, position) = (struct thought){connection, ends};
  connection->thinking = true;
}

void think_prepare(struct worker *worker) {
  const struct options *options = worker->options;
  worker->thinking.thoughts = allocate(worker->connection_count, sizeof(struct thought));
  for (int index = 0; index < worker->connection_count; index++)
    add(worker, &worker->connections[index],
        options->think * (index * options->threads + worker->index) / options->connections);
}

void think_begin(struct worker *worker, struct connection *connection, int64_t now) {
  if (worker->phase != PREPARING && !worker->tally.is_single)
    add(worker, connection, now - worker->thinking.paused_for + worker->options->think);
}

int64_t think_wake(struct worker *worker, int64_t now) {
  struct thinking *thinking = &worker->thinking;
  while (thinking->count && !worker->tally.is_single) {
    struct thought soonest = *thought_at(worker, 0);
    if (soonest.ends + thinking->paused_for > now)
      return soonest.ends + thinking->paused_for;
    thinking->first = (thinking->first + 1) % worker->connection_count;
    thinking->count--;
    soonest.connection->thinking = false;
    if (soonest.connection->state == CLOSED)
      connection_open(worker, soonest.connection);
    else
      worker_offer(worker, soonest.connection, clock_now());
  }
  return INT64_MAX;
}

void think_pause(struct thinking *thinking, int64_t now) {
  thinking->paused_at = now;
}

void think_resume(struct thinking *thinking, int64_t now) {
  thinking->paused_for += now - thinking->paused_at;
}
