#include "load/open_loop.h"

#include "common/clock.h"
#include "load/worker.h"

enum {
  // A backlog is sent in bursts of this many, so that responses are still read promptly.
  BURST = 16,
  // An unsent backlog can be billions long; it is recorded in at most about this many steps.
  BACKLOG_STEPS = 100000,
};

void open_loop_offer(struct worker *worker, struct connection *connection) {
  struct open_loop *loop = &worker->open_loop;
  if (connection->listed || !connection_has_room(worker, connection))
    return;
  connection->listed = true;
  loop->ready[(loop->first_ready + loop->ready_count++) % worker->connection_count] = connection;
}

static struct connection *take_ready(struct worker *worker) {
  struct open_loop *loop = &worker->open_loop;
  while (loop->ready_count) {
    struct connection *connection = loop->ready[loop->first_ready];
    loop->first_ready = (loop->first_ready + 1) % worker->connection_count;
    loop->ready_count--;
    connection->listed = false;
    if (connection_has_room(worker, connection))
      return connection;
  }
  return NULL;
}

static bool send_one(struct worker *worker) {
  struct open_loop *loop = &worker->open_loop;
  int64_t now = clock_now(), due = loop->schedule.due;
  struct connection *connection = due <= now && due < worker->tally.end ? take_ready(worker) : NULL;
  if (!connection)
    return false;
  if (now >= worker->tally.start)
    histogram_record(&worker->tally.lag, now - later(due, loop->excused_until), 1);
  connection_queue(worker, connection, due, now);
  connection_flush(worker, connection);
  open_loop_offer(worker, connection);
  schedule_advance(&loop->schedule, 1);
  return true;
}

// Every connection may look busy only because this thread has yet to read the responses. So the
// delay is the server's only if there is nothing to read.
static void await_room(struct worker *worker, int64_t deadline) {
  const struct engine *engine = worker->options->engine;
  if (engine->poll(worker, 0))
    return;
  engine->poll(worker, deadline);
  worker->open_loop.excused_until = clock_now();
}

void open_loop_step(struct worker *worker, int64_t deadline) {
  struct open_loop *loop = &worker->open_loop;
  for (int sent = 0; sent < BURST && send_one(worker);)
    sent++;
  if (!loop->ready_count) {
    await_room(worker, deadline);
    return;
  }
  // A sleep ends tens of microseconds late, so the last stretch is spent polling.
  int64_t wake =
      earlier(loop->schedule.due - worker->options->spin, earlier(deadline, worker->tally.end));
  worker->options->engine->poll(worker, wake > clock_now() ? wake : 0);
}

void open_loop_finish(struct worker *worker, int64_t given_up) {
  struct schedule *schedule = &worker->open_loop.schedule;
  struct tally *tally = &worker->tally;
  while (send_one(worker))
    continue;
  double backlog = (double)later(tally->end - schedule->due, 0) / schedule->interval;
  uint64_t step = (uint64_t)(backlog / BACKLOG_STEPS) + 1;
  for (; schedule->due < tally->end; schedule_advance(schedule, step))
    if (schedule->due >= tally->start || !worker->options->turns)
      tally_unsent(tally, worker_next_request(worker, schedule->due), given_up - schedule->due,
                   step);
}
