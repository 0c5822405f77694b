// Sends each request when it is due, on the connection that has had room for longest.
#pragma once

#include "load/connection.h"
#include "load/schedule.h"

struct open_loop {
  struct schedule schedule;
  // A ring of the connections that had room when they were listed.
  struct connection **ready;
  int first_ready, ready_count;
  // When the thread last had nothing to do but wait for the server. Lateness before it isn't lag.
  int64_t excused_until;
};

void open_loop_offer(struct worker *worker, struct connection *connection);

// Sends what is due, then handles events, waiting no later than `deadline`.
void open_loop_step(struct worker *worker, int64_t deadline);

// Records the requests that were due and never found a connection, as waiting until `given_up`.
void open_loop_finish(struct worker *worker, int64_t given_up);
