#include "load/connection.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/fail.h"
#include "load/protocol.h"
#include "load/tls.h"
#include "load/user.h"
#include "load/worker.h"

// How long a server gets to close after saying that it will.
#define CLOSE_PATIENCE (10 * MILLISECOND)

// A minute of short runs with more than this would leave half of the ports in TIME_WAIT, and from
// there each connect of the next run scans thousands of them.
enum { MOST_CLOSED_GENTLY = 500 };

int connection_slot(const struct worker *worker, const struct connection *connection,
                    int position) {
  int index = connection->oldest + position, size = worker->options->pipeline;
  return index < size ? index : index - size;
}

struct exchange *connection_exchange(const struct worker *worker,
                                     const struct connection *connection, int position) {
  return &connection->exchanges[connection_slot(worker, connection, position)];
}

static void drop_oldest(struct worker *worker, struct connection *connection) {
  if (++connection->oldest == worker->options->pipeline)
    connection->oldest = 0;
  connection->queued--;
  worker->in_flight--;
}

void connection_finish_oldest(struct worker *worker, struct connection *connection) {
  drop_oldest(worker, connection);
  connection->written--;
  connection->reused = true;
}

void connection_answer_oldest(struct worker *worker, struct connection *connection, int status,
                              const struct body *body, int64_t now) {
  const struct exchange *exchange = &connection->exchanges[connection->oldest];
  if (!connection->user ||
      user_take_response(worker, connection->user, exchange->request, status, body))
    tally_response(&worker->tally, exchange, status, body, now);
  connection_finish_oldest(worker, connection);
  if (worker->options->think)
    think_begin(worker, connection, now);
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
  connection->sending = connection->reused = connection->retiring = false;
  connection->send_error = connection->written = 0;
  connection->output.length = 0;
  worker->options->protocol->close(worker, connection);
  if (connection->tls)
    TLS.close(connection->tls);
  connection->tls = NULL;
}

// One that thinks connects only for its next request, whose latency includes that.
static bool wants_socket(const struct worker *worker, const struct connection *connection) {
  return connection->queued || (worker->phase != DRAINING && !worker_rests(worker, connection));
}

// Queued requests move to the new socket, and keep their clocks running.
static void reopen(struct worker *worker, struct connection *connection) {
  close_socket(worker, connection);
  if (wants_socket(worker, connection))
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
  const struct exchange *oldest = connection_exchange(worker, connection, 0);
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
  if (worker->options->fast_open)
    set_option(connection->socket, IPPROTO_TCP, TCP_FASTOPEN_CONNECT, &(int){1}, sizeof(int));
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

static void fail_to_connect(struct worker *worker, struct connection *connection, int cause) {
  tally_error(&worker->tally, NULL, ERROR_CONNECT, cause);
  close_socket(worker, connection);
}

static void begin_requests(struct worker *worker, struct connection *connection) {
  int64_t began = connection->state_since;
  enter(worker, connection, OPEN);
  worker->ever_connected = true;
  worker->tally.reconnects += connection->was_open;
  connection->was_open = true;
  worker_offer(worker, connection, began);
  // A server that takes one connection at a time would wait on this one, and answer no other.
  if (!connection->queued && worker->phase != PREPARING && !worker->options->rate) {
    reset_at_close(connection);
    close_socket(worker, connection);
  }
}

static void shake_hands(struct worker *worker, struct connection *connection) {
  enum tls_result result = TLS.shake_hands(connection->tls);
  if (result == TLS_DONE)
    begin_requests(worker, connection);
  else if (result == TLS_WAITING)
    connection_flush(worker, connection);
  else
    fail_to_connect(worker, connection, CAUSE_TLS);
}

void connection_established(struct worker *worker, struct connection *connection, bool failed) {
  if (failed) {
    int cause = 0;
    if (getsockopt(connection->socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}))
      cause = errno;
    fail_to_connect(worker, connection, cause);
  } else if (worker->options->target.secure) {
    int64_t began = connection->state_since;
    enter(worker, connection, HANDSHAKING);
    connection->state_since = began;
    connection->tls = TLS.open();
    shake_hands(worker, connection);
  } else {
    begin_requests(worker, connection);
  }
}

bool connection_has_room(const struct worker *worker, const struct connection *connection) {
  return connection->state == OPEN && !connection->retiring &&
         connection->queued < worker->options->pipeline;
}

void connection_queue(struct worker *worker, struct connection *connection, int64_t due,
                      int64_t now) {
  const struct request *request = connection->user ? user_next_request(worker, connection->user)
                                                   : worker_next_request(worker, due);
  *connection_exchange(worker, connection, connection->queued++) =
      (struct exchange){request, due, now};
  worker->in_flight++;
}

static bool prepare_output(struct worker *worker, struct connection *connection) {
  struct text plain = {0};
  if (connection->state == OPEN && !(connection->tls && TLS.has_unsent(connection->tls)))
    plain = worker->options->protocol->output(worker, connection);
  connection->output = connection->tls ? TLS.encrypt(connection->tls, plain) : plain;
  return connection->output.length;
}

// After a failed send the responses already received still count, so the reading side ends it.
static void note_sent(struct connection *connection, ssize_t result) {
  connection->sending = result == -EAGAIN || result == -EINPROGRESS;
  if (result >= 0) {
    connection->output.start += result;
    connection->output.length -= (size_t)result;
  } else if (!connection->sending) {
    connection->send_error = (int)-result;
  }
}

void connection_flush(struct worker *worker, struct connection *connection) {
  while ((connection->state == OPEN || connection->state == HANDSHAKING) && !connection->sending &&
         !connection->send_error &&
         (connection->output.length || prepare_output(worker, connection)))
    note_sent(connection, worker->options->engine->send(worker, connection));
}

void connection_sent(struct worker *worker, struct connection *connection, ssize_t result) {
  note_sent(connection, result);
  connection_flush(worker, connection);
}

// The requests that were written after the last response are sent again on the next socket.
static void await_close(struct worker *worker, struct connection *connection) {
  worker->tally.resent += connection->written;
  enter(worker, connection, CLOSING);
}

static void react(struct worker *worker, struct connection *connection, enum reading reading,
                  int64_t now) {
  if (reading == READ_LAST_RESPONSE)
    await_close(worker, connection);
  else if (reading == READ_MALFORMED)
    break_off(worker, connection, ERROR_READ, CAUSE_MALFORMED);
  else if (reading == READ_UNREQUESTED)
    break_off(worker, connection, ERROR_READ, CAUSE_UNREQUESTED);
  else if ((worker->options->churn && connection->reused) ||
           (connection->retiring && !connection->written))
    reset_and_reopen(worker, connection);
  else
    worker_offer(worker, connection, now);
}

static void receive_encrypted(struct worker *worker, struct connection *connection,
                              struct text bytes, int64_t now) {
  uint32_t generation = connection->generation;
  TLS.receive(connection->tls, bytes);
  if (connection->state == HANDSHAKING)
    shake_hands(worker, connection);
  if (connection->state != OPEN && connection->state != CLOSING)
    return;
  enum reading reading = READ_ON;
  enum tls_result result;
  struct text plain;
  while ((result = TLS.decrypt(connection->tls, &plain)) == TLS_DONE)
    if (reading == READ_ON && connection->state == OPEN)
      reading = worker->options->protocol->receive(worker, connection, plain, now);
  if (connection->state == OPEN && (reading != READ_ON || result == TLS_WAITING))
    react(worker, connection, reading, now);
  if (connection->generation == generation && result != TLS_WAITING) {
    reset_at_close(connection);
    connection_ended(worker, connection, result == TLS_CLOSED ? CAUSE_CLOSED : CAUSE_TLS);
  }
}

void connection_received(struct worker *worker, struct connection *connection, const char *bytes,
                         size_t length) {
  int64_t now = clock_now();
  if (tally_covers(&worker->tally, now))
    worker->tally.bytes += length;
  struct text text = {bytes, length};
  if (connection->tls)
    receive_encrypted(worker, connection, text, now);
  else if (connection->state == OPEN)
    react(worker, connection, worker->options->protocol->receive(worker, connection, text, now),
          now);
}

// A server may close a kept-alive connection just as a request leaves. RFC 9112, section 9.3.1,
// lets the client repeat the request if that is harmless.
static bool may_resend(const struct worker *worker, const struct connection *connection) {
  for (int position = 0; position < connection->written; position++)
    if (!connection_exchange(worker, connection, position)->request->idempotent)
      return false;
  return connection->reused;
}

void connection_ended(struct worker *worker, struct connection *connection, int cause) {
  if (connection->state == HANDSHAKING) {
    fail_to_connect(worker, connection, cause);
    return;
  }
  enum reading reading = READ_ON;
  if (connection->state == OPEN && connection->written)
    reading = worker->options->protocol->end(worker, connection, cause == CAUSE_CLOSED);
  if (reading == READ_LAST_RESPONSE)
    await_close(worker, connection);

  if (connection->state == CLOSING || !connection->written) {
    reopen(worker, connection);
  } else if (reading == READ_ON && may_resend(worker, connection)) {
    worker->tally.resent += connection->written;
    reopen(worker, connection);
  } else if (connection->send_error) {
    break_off(worker, connection, ERROR_WRITE, connection->send_error);
  } else {
    break_off(worker, connection, ERROR_READ, reading == READ_MALFORMED ? CAUSE_MALFORMED : cause);
  }
}

void connection_tend(struct worker *worker, struct connection *connection, int64_t now) {
  if (connection->state == CLOSED && wants_socket(worker, connection))
    connection_open(worker, connection);
  else if (connection->state == CLOSING && now - connection->state_since > CLOSE_PATIENCE)
    reset_and_reopen(worker, connection);
}

void connection_abandon(struct worker *worker, struct connection *connection, int64_t now) {
  if (connection_is_opening(connection) &&
      now - connection->state_since >= worker->options->timeout)
    tally_error(&worker->tally, NULL, ERROR_CONNECT, ETIMEDOUT);
  for (; connection->queued; drop_oldest(worker, connection))
    tally_abandoned(&worker->tally, connection_exchange(worker, connection, 0), now);
  if (connection->state == CLOSED)
    return;
  if (worker->options->connections > MOST_CLOSED_GENTLY)
    reset_at_close(connection);
  close_socket(worker, connection);
}
