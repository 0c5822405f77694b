#include "load/connection.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "common/fail.h"
#include "load/clock.h"
#include "load/worker.h"

// How long a server gets to close after saying that it will.
#define CLOSE_PATIENCE (10 * MILLISECOND)

// A minute of short runs with more than this would leave half of the ports in TIME_WAIT, and from
// there each connect of the next run scans thousands of them.
enum { MOST_CLOSED_GENTLY = 500 };

static struct exchange *exchange_at(const struct worker *worker,
                                    const struct connection *connection, int position) {
  int index = connection->oldest + position, size = worker->options->pipeline;
  return &connection->exchanges[index < size ? index : index - size];
}

static void drop_oldest(struct worker *worker, struct connection *connection) {
  if (++connection->oldest == worker->options->pipeline)
    connection->oldest = 0;
  connection->queued--;
  worker->in_flight--;
}

static void enter(struct worker *worker, struct connection *connection,
                  enum connection_state state) {
  worker->in_state[connection->state]--;
  worker->in_state[state]++;
  connection->state = state;
  connection->state_since = clock_now();
}

static void set_option(int socket, int level, int name, const void *value, socklen_t length) {
  if (setsockopt(socket, level, name, value, length) < 0)
    fail_errno("cannot set socket option %d", name);
}

static void close_socket(struct worker *worker, struct connection *connection) {
  worker->options->engine->close(worker, connection);
  enter(worker, connection, CLOSED);
  connection->generation++;
  connection->sending = connection->reused = false;
  connection->send_error = connection->written = 0;
  connection->output_length = 0;
  response_reset(&connection->response);
}

// Queued requests move to the new socket, and keep their clocks running.
static void reopen(struct worker *worker, struct connection *connection) {
  close_socket(worker, connection);
  if (worker->phase == DRAINING && !connection->queued)
    return;
  connection_open(worker, connection);
}

// A reset leaves no TIME_WAIT, which would use up the client's ports within a second or two.
static void reset_at_close(const struct connection *connection) {
  struct linger at_once = {.l_onoff = 1};
  set_option(connection->socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

static void reset_and_reopen(struct worker *worker, struct connection *connection) {
  reset_at_close(connection);
  reopen(worker, connection);
}

static void break_off(struct worker *worker, struct connection *connection, enum error_kind kind,
                      int cause) {
  const struct exchange *oldest = exchange_at(worker, connection, 0);
  tally_error(&worker->tally, connection->queued ? oldest->request : NULL, kind, cause);
  while (connection->queued)
    drop_oldest(worker, connection);
  reset_and_reopen(worker, connection);
}

void connection_open(struct worker *worker, struct connection *connection) {
  const struct target *target = &worker->options->target;
  connection->socket = socket(target->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (connection->socket < 0)
    fail_errno("cannot open a socket");
  set_option(connection->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  enter(worker, connection, CONNECTING);
  const struct sockaddr *address = (const struct sockaddr *)&target->address;
  if (connect(connection->socket, address, target->address_length) == 0 || errno == EINPROGRESS) {
    worker->options->engine->watch(worker, connection);
    return;
  }
  tally_error(&worker->tally, NULL, ERROR_CONNECT, errno);
  close(connection->socket);
  enter(worker, connection, CLOSED);
}

void connection_established(struct worker *worker, struct connection *connection, bool failed) {
  if (failed) {
    int cause = 0;
    if (getsockopt(connection->socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}))
      cause = errno;
    tally_error(&worker->tally, NULL, ERROR_CONNECT, cause);
    close_socket(worker, connection);
    return;
  }
  int64_t began = connection->state_since;
  enter(worker, connection, OPEN);
  worker->ever_connected = true;
  worker->tally.reconnects += connection->was_open;
  connection->was_open = true;
  worker_offer(worker, connection, began);
}

bool connection_has_room(const struct worker *worker, const struct connection *connection) {
  return connection->state == OPEN && connection->queued < worker->options->pipeline;
}

void connection_queue(struct worker *worker, struct connection *connection, int64_t due,
                      int64_t now) {
  *exchange_at(worker, connection, connection->queued++) =
      (struct exchange){worker_next_request(worker, due), due, now};
  worker->in_flight++;
}

// Neighbouring requests of one kind go out in one send.
static bool prepare_output(struct worker *worker, struct connection *connection) {
  if (connection->written == connection->queued)
    return false;
  const struct request *request = exchange_at(worker, connection, connection->written++)->request;
  int copies = 1;
  for (; copies < request->copies && connection->written < connection->queued; copies++) {
    if (exchange_at(worker, connection, connection->written)->request != request)
      break;
    connection->written++;
  }
  connection->output = request->bytes;
  connection->output_length = copies * request->length;
  return true;
}

// After a failed send the responses already received still count, so the reading side ends it.
static void note_sent(struct connection *connection, ssize_t result) {
  connection->sending = result == -EAGAIN;
  if (result >= 0) {
    connection->output += result;
    connection->output_length -= (size_t)result;
  } else if (!connection->sending) {
    connection->send_error = (int)-result;
  }
}

void connection_flush(struct worker *worker, struct connection *connection) {
  while (connection->state == OPEN && !connection->sending && !connection->send_error &&
         (connection->output_length || prepare_output(worker, connection)))
    note_sent(connection, worker->options->engine->send(worker, connection));
}

void connection_sent(struct worker *worker, struct connection *connection, ssize_t result) {
  note_sent(connection, result);
  connection_flush(worker, connection);
}

static void complete(struct worker *worker, struct connection *connection, int64_t now) {
  tally_response(&worker->tally, exchange_at(worker, connection, 0), &connection->response, now);
  drop_oldest(worker, connection);
  connection->written--;
  connection->reused = true;
  if (connection->response.closes) {
    worker->tally.resent += connection->written;
    enter(worker, connection, CLOSING);
  }
  response_reset(&connection->response);
}

// Some servers end a body with a line break that its length leaves out.
static bool only_line_breaks(const char *bytes, const char *end) {
  while (bytes < end && (*bytes == '\r' || *bytes == '\n'))
    bytes++;
  return bytes == end;
}

void connection_received(struct worker *worker, struct connection *connection, const char *bytes,
                         size_t length) {
  int64_t now = clock_now();
  if (now >= worker->tally.start && now < worker->tally.end)
    worker->tally.bytes += length;
  const char *end = bytes + length;
  enum response_result result = RESPONSE_COMPLETE;
  while (result == RESPONSE_COMPLETE && bytes < end && connection->written &&
         connection->state == OPEN) {
    const struct request *request = exchange_at(worker, connection, 0)->request;
    result = response_parse(&connection->response, &request->expected, &bytes, end);
    if (result == RESPONSE_COMPLETE)
      complete(worker, connection, now);
  }
  if (connection->state != OPEN)
    return;
  if (result == RESPONSE_MALFORMED)
    break_off(worker, connection, ERROR_READ, CAUSE_MALFORMED);
  else if (!only_line_breaks(bytes, end))
    break_off(worker, connection, ERROR_READ, CAUSE_UNREQUESTED);
  else if (worker->options->churn && connection->reused)
    reset_and_reopen(worker, connection);
  else
    worker_offer(worker, connection, now);
}

// A server may close a kept-alive connection just as a request leaves. RFC 9112, section 9.3.1,
// lets the client repeat the request if that is harmless.
static bool may_resend(const struct worker *worker, const struct connection *connection) {
  for (int position = 0; position < connection->written; position++)
    if (!exchange_at(worker, connection, position)->request->idempotent)
      return false;
  return connection->reused && !connection->response.started;
}

void connection_ended(struct worker *worker, struct connection *connection, int cause) {
  if (cause == CAUSE_CLOSED && connection->written &&
      response_ends_at_close(&connection->response,
                             &exchange_at(worker, connection, 0)->request->expected))
    complete(worker, connection, clock_now());

  if (connection->state == CLOSING || !connection->written) {
    reopen(worker, connection);
  } else if (may_resend(worker, connection)) {
    worker->tally.resent += connection->written;
    reopen(worker, connection);
  } else if (connection->send_error) {
    break_off(worker, connection, ERROR_WRITE, connection->send_error);
  } else {
    break_off(worker, connection, ERROR_READ, cause);
  }
}

void connection_tend(struct worker *worker, struct connection *connection, int64_t now) {
  if (connection->state == CLOSED && (worker->phase != DRAINING || connection->queued))
    connection_open(worker, connection);
  else if (connection->state == CLOSING && now - connection->state_since > CLOSE_PATIENCE)
    reset_and_reopen(worker, connection);
}

void connection_abandon(struct worker *worker, struct connection *connection, int64_t now) {
  if (connection->state == CONNECTING && now - connection->state_since >= worker->options->timeout)
    tally_error(&worker->tally, NULL, ERROR_CONNECT, ETIMEDOUT);
  for (; connection->queued; drop_oldest(worker, connection))
    tally_abandoned(&worker->tally, exchange_at(worker, connection, 0), now);
  if (connection->state == CLOSED)
    return;
  if (worker->options->connections > MOST_CLOSED_GENTLY)
    reset_at_close(connection);
  close_socket(worker, connection);
}
