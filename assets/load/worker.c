#include "load/worker.h"

#include <sys/prctl.h>

#include "common/clock.h"
#include "common/cpus.h"
#include "common/fail.h"
#include "load/user.h"

// How often a thread retries failed connects and looks for an interruption.
#define TICK (50 * MILLISECOND)

static bool may_send(const struct worker *worker, const struct connection *connection) {
  if (worker->tally.is_single)
    return !worker->index && connection == worker->connections && !connection->queued;
  return !connection->thinking;
}

// A route that the timed turns have hardly seen goes first, or a slow server's would have no
// figure.
const struct request *worker_next_single_request(struct worker *worker) {
  enum { FEW_TIMED = 5, WANTED = 2 };
  const struct options *options = worker->options;
  const struct request *rarest = NULL;
  for (int index = 0; index < options->request_count; index++) {
    const struct counts *counts = &worker->tally.routes[index];
    const struct request *request = &options->requests[index];
    if (counts->requests < FEW_TIMED && counts->single_latency.total < WANTED &&
        (!rarest || request->weight < rarest->weight))
      rarest = request;
  }
  return rarest ? rarest : mix_next(&worker->single_mix, options, mix_least_single_weight(options));
}

static void start_user(struct worker *worker, struct connection *connection) {
  if (user_is_starting(connection->user) && !worker->tally.error_count &&
      connection_has_room(worker, connection))
    connection_queue(worker, connection, clock_now(), clock_now());
}

void worker_offer(struct worker *worker, struct connection *connection, int64_t since) {
  if (worker->options->rate)
    open_loop_offer(worker, connection);
  else if (worker->phase == LOADING && since < worker->tally.end + worker->lead_out)
    while (connection_has_room(worker, connection) && may_send(worker, connection))
      connection_queue(worker, connection, later(since, worker->run->begin),
                       later(since, worker->run->begin));
  if (worker->starting_users)
    start_user(worker, connection);
  connection_flush(worker, connection);
}

static bool is_interrupted(const struct worker *worker) {
  return worker->run->interrupted_at != 0;
}

bool worker_is_overdue(const struct worker *worker) {
  return is_interrupted(worker) ||
         (worker->phase != PREPARING && clock_now() > worker->tally.end + worker->options->timeout);
}

static void tick(struct worker *worker, int64_t now) {
  worker->next_tick = now + TICK;
  // Until one connection is made, retries would only put off the news that nothing listens.
  if (worker->phase == PREPARING && !worker->ever_connected)
    return;
  if (worker->in_state[CLOSED] || worker->in_state[CLOSING])
    for (int index = 0; index < worker->connection_count; index++)
      connection_tend(worker, &worker->connections[index], now);
}

// Handles one batch of events. False once `deadline` has passed or the run is interrupted.
static bool step(struct worker *worker, int64_t deadline) {
  int64_t now = clock_now();
  if (now >= deadline || is_interrupted(worker))
    return false;
  if (now >= worker->next_tick)
    tick(worker, now);
  deadline = earlier(deadline, worker->next_tick);
  if (worker->thinking.count && worker->phase == LOADING)
    deadline = earlier(deadline, think_wake(worker, now));
  if (worker->phase == LOADING && worker->options->rate)
    open_loop_step(worker, deadline);
  else
    worker->options->engine->poll(worker, deadline);
  return true;
}

// Memory is allocated after pinning, so that it lies on the thread's own node.
static void prepare(struct worker *worker) {
  const struct options *options = worker->options;
  if (worker->cpu >= 0)
    cpus_pin(worker->cpu);
  if (prctl(PR_SET_TIMERSLACK, 1) < 0)
    fail_errno("cannot ask for exact timers");
  size_t count = (size_t)worker->connection_count;
  struct exchange *exchanges = allocate(count * options->pipeline, sizeof *exchanges);
  worker->connections = allocate(count, sizeof *worker->connections);
  for (size_t index = 0; index < count; index++) {
    worker->connections[index].exchanges = exchanges + index * options->pipeline;
    worker->connections[index].user = options->has_users ? user_open(worker, (int)index) : NULL;
  }
  worker->open_loop.ready = allocate(count, sizeof *worker->open_loop.ready);
  worker->in_state[CLOSED] = worker->connection_count;
  worker->draws = (struct draws){.random = ~options->seed + (uint64_t)worker->index,
                                 .thread = worker->index,
                                 .threads = options->threads};
  tally_open(&worker->tally, options);
  options->engine->start(worker);
}

static bool is_connecting(const struct worker *worker) {
  return worker->in_state[CONNECTING] || worker->in_state[HANDSHAKING];
}

static void connect_all(struct worker *worker) {
  for (int index = 0; index < worker->connection_count; index++)
    connection_open(worker, &worker->connections[index]);
  int64_t deadline = clock_now() + worker->options->timeout;
  worker->next_tick = clock_now() + TICK;
  while (is_connecting(worker) && step(worker, deadline))
    continue;
}

// All users log in at once, so the timeout is for the server's next response, and not for each one.
static void start_users(struct worker *worker) {
  int64_t began = clock_now(), timeout = worker->options->timeout;
  while (worker->starting_users && !worker->tally.error_count &&
         step(worker, later(began, worker->run->user_started_at) + timeout))
    continue;
}

static void step_until(struct worker *worker, int64_t deadline) {
  while (step(worker, deadline))
    continue;
}

// The server may have closed idle connections during the pause. No request must go out on those.
static void catch_up(struct worker *worker) {
  while (worker->options->engine->poll(worker, 0))
    continue;
  worker->next_tick = 0;
  worker->open_loop.excused_until = clock_now();
}

static void load(struct worker *worker) {
  struct tally *tally = &worker->tally;
  worker->phase = LOADING;
  if (!tally->is_single)
    think_resume(&worker->thinking, worker->run->begin);
  for (int index = 0; index < worker->connection_count; index++)
    worker_offer(worker, &worker->connections[index], clock_now());
  step_until(worker, tally->start);
  int64_t cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
  step_until(worker, tally->end);
  if (tally->end > tally->start)
    tally->cpu += clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu;
}

static bool awaits_measured(const struct worker *worker, const struct connection *connection) {
  for (int position = 0; position < connection->queued; position++)
    if (tally_covers(&worker->tally, connection_exchange(worker, connection, position)->due))
      return true;
  return false;
}

// A server that shares its time among requests would answer the last ones faster if no others
// followed them. In a short turn, those are a large part of all.
static void load_until_answered(struct worker *worker) {
  int64_t deadline = worker->tally.end + worker->lead_out;
  for (int index = 0; index < worker->connection_count; index++)
    while (awaits_measured(worker, &worker->connections[index]) && step(worker, deadline))
      continue;
}

// A pause must not forgive a backlog, so a turn goes on until its requests are sent.
static void finish_schedule(struct worker *worker) {
  int64_t end = worker->tally.end;
  int64_t deadline = end + (worker->options->turns ? worker->options->timeout : 0);
  while (worker->open_loop.schedule.due < end && step(worker, deadline))
    continue;
  if (!is_interrupted(worker))
    open_loop_finish(worker, deadline);
}

// The requests still in flight at the end include the slowest of all, so they are waited for.
static void drain(struct worker *worker) {
  worker->phase = DRAINING;
  if (!worker->tally.is_single)
    think_pause(&worker->thinking, clock_now());
  int64_t deadline = clock_now() + worker->options->timeout;
  while ((worker->in_flight || is_connecting(worker)) && step(worker, deadline))
    continue;
  for (int index = 0; index < worker->connection_count; index++) {
    struct connection *connection = &worker->connections[index];
    if (connection->queued || connection_is_opening(connection))
      connection_abandon(worker, connection, clock_now());
  }
}

static void take_turn(struct worker *worker) {
  const struct run *run = worker->run;
  struct tally *tally = &worker->tally;
  struct schedule *schedule = &worker->open_loop.schedule;
  int64_t start = run->begin + run->warmup;
  if (worker->options->rate && worker->phase == PREPARING)
    schedule_start(schedule, worker->options, worker->index, run->begin);
  else if (worker->options->rate)
    schedule_resume(schedule, run->begin - tally->end, run->begin, run->warmup);
  if (worker->options->turns)
    catch_up(worker);
  tally_begin_turn(tally, run->begin, run->warmup, run->duration);
  tally->is_single = run->is_single;
  tally->checks_all = run->checks_all;
  worker->lead_out = worker->options->turns && run->duration ? run->warmup : 0;

  step_until(worker, run->begin);
  if (!is_interrupted(worker))
    load(worker);
  if (worker->options->rate)
    finish_schedule(worker);
  else
    load_until_answered(worker);
  drain(worker);
  int64_t end = is_interrupted(worker) ? earlier(tally->end, run->interrupted_at) : tally->end;
  tally->duration += later(end - start, 0);
}

void *worker_run(void *argument) {
  struct worker *worker = argument;
  prepare(worker);
  connect_all(worker);
  start_users(worker);
  if (worker->options->think)
    think_prepare(worker);
  for (;;) {
    pthread_barrier_wait(&worker->run->barrier);
    pthread_barrier_wait(&worker->run->barrier);
    if (worker->run->over)
      break;
    take_turn(worker);
  }
  for (int index = 0; index < worker->connection_count; index++)
    connection_abandon(worker, &worker->connections[index], clock_now());
  return NULL;
}
