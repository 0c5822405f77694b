// Edge-triggered epoll: a request costs one send and one recv, and no epoll_ctl.
#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/fail.h"
#include "load/worker.h"

enum { BATCH = 256, BUFFER_SIZE = 64 << 10 };

struct poller {
  int epoll;
  // epoll_wait counts in milliseconds, and epoll_pwait2 needs Linux 5.11.
  int timer;
  int64_t timer_deadline;
  char buffer[BUFFER_SIZE];
};

static void add(struct poller *poller, int descriptor, uint32_t events, void *owner) {
  struct epoll_event event = {.events = events | EPOLLET, .data.ptr = owner};
  if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, descriptor, &event) < 0)
    fail_errno("cannot add a descriptor to epoll");
}

static void start(struct worker *worker) {
  struct poller *poller = worker->engine_state = allocate(1, sizeof *poller);
  poller->epoll = epoll_create1(0);
  poller->timer = timerfd_create(CLOCK_MONOTONIC, 0);
  if (poller->epoll < 0 || poller->timer < 0)
    fail_errno("cannot create an epoll instance and its timer");
  add(poller, poller->timer, EPOLLIN, NULL);
}

static void watch(struct worker *worker, struct connection *connection) {
  add(worker->engine_state, connection->socket, EPOLLIN | EPOLLOUT | EPOLLRDHUP, connection);
}

static ssize_t send_output(struct worker *worker, struct connection *connection) {
  (void)worker;
  ssize_t sent =
      send(connection->socket, connection->output.start, connection->output.length, MSG_NOSIGNAL);
  return sent < 0 ? -errno : sent;
}

static void close_socket(struct worker *worker, struct connection *connection) {
  (void)worker;
  close(connection->socket);
}

// A short read has emptied the socket, so only a close is worth another call.
static void receive(struct worker *worker, struct connection *connection, bool hung_up) {
  char *buffer = ((struct poller *)worker->engine_state)->buffer;
  uint32_t generation = connection->generation;
  ssize_t length;
  do {
    length = recv(connection->socket, buffer, BUFFER_SIZE, 0);
    if (length > 0)
      connection_received(worker, connection, buffer, (size_t)length);
    else if (length == 0 || errno != EAGAIN)
      connection_ended(worker, connection, length ? errno : CAUSE_CLOSED);
  } while (connection->generation == generation && length > 0 &&
           (hung_up || (length == BUFFER_SIZE && !worker_is_overdue(worker))));
}

static void handle(struct worker *worker, struct connection *connection, uint32_t events) {
  uint32_t generation = connection->generation;
  if (connection->state == CONNECTING)
    connection_established(worker, connection, events & EPOLLERR);
  else if (connection->sending && events & EPOLLOUT)
    connection_sent(worker, connection, 0);
  if (connection->generation == generation && events & ~EPOLLOUT)
    receive(worker, connection, events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR));
}

static void set_timer(struct poller *poller, int64_t deadline) {
  struct itimerspec time = {.it_value = {deadline / SECOND, deadline % SECOND}};
  if (timerfd_settime(poller->timer, TFD_TIMER_ABSTIME, &time, NULL) < 0)
    fail_errno("cannot set a timer");
  poller->timer_deadline = deadline;
}

static int poll_events(struct worker *worker, int64_t deadline) {
  struct poller *poller = worker->engine_state;
  if (deadline && deadline != poller->timer_deadline)
    set_timer(poller, deadline);
  struct epoll_event events[BATCH];
  int count = epoll_wait(poller->epoll, events, BATCH, deadline ? -1 : 0);
  if (count < 0 && errno != EINTR)
    fail_errno("cannot wait on epoll");
  for (int index = 0; index < count; index++)
    if (events[index].data.ptr)
      handle(worker, events[index].data.ptr, events[index].events);
    else
      poller->timer_deadline = 0;
  return count < 0 ? 0 : count;
}

const struct engine EPOLL_ENGINE = {"epoll", start, watch, send_output, close_socket, poll_events};
