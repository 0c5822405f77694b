// One thread, with its own connections, engine and counts. Threads share nothing while they run.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "load/mix.h"
#include "load/open_loop.h"
#include "load/think.h"

enum phase { PREPARING, LOADING, DRAINING };

// What the main thread tells the workers. A run without --turns is one long turn.
struct run {
  // Passed when the workers have connected, and then before and after each turn.
  pthread_barrier_t barrier;
  // The next turn, unless the run is `over`.
  int64_t begin, warmup, duration;
  bool is_single, checks_all, over;
  // When any thread last had a response for a starting user.
  _Atomic int64_t user_started_at;
  // When a signal asked for the run to stop, or 0.
  _Atomic int64_t interrupted_at;
};

struct worker {
  const struct options *options;
  struct run *run;
  pthread_t thread;
  // `cpu` is -1 when not pinned.
  int index, cpu;
  void *engine_state;

  struct connection *connections;
  int connection_count, in_flight;
  int in_state[CLOSING + 1];
  bool ever_connected;
  // The users that have requests left to send before the load.
  int starting_users;
  enum phase phase;
  int64_t next_tick;
  // For how long after a turn's measured time a closed loop may go on, unmeasured.
  int64_t lead_out;

  // Warm-ups have their own, or a rare request could fall into the warm-up of every turn.
  struct mix mix, warmup_mix, single_mix;
  struct draws draws;
  // For bytes that are needed only until the function returns.
  struct buffer scratch, drawn_headers;
  struct open_loop open_loop;
  struct thinking thinking;
  struct tally tally;
};

// The thread's function.
void *worker_run(void *worker);

const struct request *worker_next_single_request(struct worker *worker);

static inline const struct request *worker_next_request(struct worker *worker, int64_t due) {
  const struct options *options = worker->options;
  if (worker->tally.is_single)
    return worker_next_single_request(worker);
  return mix_next(tally_covers(&worker->tally, due) ? &worker->mix : &worker->warmup_mix, options,
                  0);
}

// Whether it is to send nothing for now. A single turn has one connection, which does not think.
static inline bool worker_rests(const struct worker *worker, const struct connection *connection) {
  return worker->tally.is_single ? worker->index || connection != worker->connections
                                 : connection->thinking;
}

// Gives a connection more to send, if it has room. It has wanted a request since `since`.
void worker_offer(struct worker *worker, struct connection *connection, int64_t since);

// Whether the run is over, drain and all. An endless response must not hold a thread for ever.
bool worker_is_overdue(const struct worker *worker);
