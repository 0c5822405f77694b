// io_uring: one system call carries a whole batch of sends and receives. Each socket has one
// standing receive, which takes a buffer from a shared ring when bytes arrive.
#include "common/fail.h"
#include "load/engine.h"

#if HAVE_LIBURING

#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/input_pool.h"
#include "load/worker.h"

enum { SUBMISSIONS = 256, FEWEST_COMPLETIONS = 4096, BUFFER_SIZE = 16 << 10 };

enum operation { CONNECT, RECEIVE, SEND, CANCEL };

// What a completion answers. It may outlive its socket, so it carries the generation.
union tag {
  uint64_t bits;
  struct {
    uint32_t operation : 2, connection : 30, generation;
  };
};

struct poller {
  struct io_uring ring;
  struct input_pool inputs;
};

// Completions are worked on only when asked for, so they come in batches and never interrupt.
// There is room for a send and a receive of every connection, since an overflow ends a receive.
static int create_ring(struct io_uring *ring, int connections) {
  struct io_uring_params parameters = {
      .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_SUBMIT_ALL |
               IORING_SETUP_CQSIZE | IORING_SETUP_CLAMP,
      .cq_entries = (unsigned)later(FEWEST_COMPLETIONS, 2 * connections),
  };
  return io_uring_queue_init_params(SUBMISSIONS, ring, &parameters);
}

bool engine_uring_works(void) {
  struct io_uring ring;
  if (create_ring(&ring, 0) < 0)
    return false;
  io_uring_queue_exit(&ring);
  return true;
}

static const char *describe(int error) {
  if (error == EPERM || error == EACCES)
    return "a seccomp filter or the sysctl kernel.io_uring_disabled denies it";
  if (error == ENOSYS || error == EINVAL)
    return "it needs Linux 6.1 or later";
  return error == ENOMEM ? "its rings count against ulimit -l" : strerror(error);
}

static void check(int result) {
  if (result < 0)
    fail("cannot use io_uring (%s): use --engine epoll", describe(-result));
}

static void start(struct worker *worker) {
  struct poller *poller = worker->engine_state = allocate(1, sizeof *poller);
  check(create_ring(&poller->ring, worker->connection_count));
  check(io_uring_register_ring_fd(&poller->ring));
  check(input_pool_open(&poller->inputs, &poller->ring, BUFFER_SIZE,
                        (unsigned)worker->connection_count + 1));
}

static void check_entry(int result) {
  if (result != -EINTR && result != -ETIME && result != -EAGAIN && result != -EBUSY)
    check(result);
}

static uint64_t tag_of(const struct worker *worker, const struct connection *connection,
                       enum operation operation) {
  union tag tag = {.operation = operation,
                   .connection = connection - worker->connections,
                   .generation = connection->generation};
  return tag.bits;
}

static struct io_uring_sqe *new_entry(struct worker *worker, const struct connection *connection,
                                      enum operation operation) {
  struct io_uring *ring = &((struct poller *)worker->engine_state)->ring;
  struct io_uring_sqe *entry;
  while (!(entry = io_uring_get_sqe(ring)))
    check_entry(io_uring_submit(ring));
  entry->user_data = tag_of(worker, connection, operation);
  return entry;
}

static void watch(struct worker *worker, struct connection *connection) {
  io_uring_prep_poll_add(new_entry(worker, connection, CONNECT), connection->socket, POLLOUT);
}

static void start_receiving(struct worker *worker, struct connection *connection) {
  struct io_uring_sqe *entry = new_entry(worker, connection, RECEIVE);
  io_uring_prep_recv_multishot(entry, connection->socket, NULL, 0, 0);
  entry->flags |= IOSQE_BUFFER_SELECT;
  entry->buf_group = INPUT_POOL_GROUP;
}

static ssize_t send_output(struct worker *worker, struct connection *connection) {
  io_uring_prep_send(new_entry(worker, connection, SEND), connection->socket,
                     connection->output.start, connection->output.length, MSG_NOSIGNAL);
  return -EAGAIN;
}

// The kernel finds a tag by its hash. Cancelling by descriptor would scan every connection.
static void cancel(struct worker *worker, struct connection *connection, enum operation operation) {
  io_uring_prep_cancel64(new_entry(worker, connection, CANCEL),
                         tag_of(worker, connection, operation), 0);
}

// Entries name the socket by its number, so they must be in the kernel before that is reused.
static void close_socket(struct worker *worker, struct connection *connection) {
  struct io_uring *ring = &((struct poller *)worker->engine_state)->ring;
  cancel(worker, connection, connection->state == CONNECTING ? CONNECT : RECEIVE);
  if (connection->sending)
    cancel(worker, connection, SEND);
  while (io_uring_sq_ready(ring))
    check_entry(io_uring_submit(ring));
  close(connection->socket);
}

static void handle_receive(struct worker *worker, struct connection *connection,
                           const struct io_uring_cqe *completion) {
  struct poller *poller = worker->engine_state;
  uint32_t generation = connection->generation;
  if (completion->res > 0)
    connection_received(worker, connection, input_pool_received(&poller->inputs, completion),
                        (size_t)completion->res);
  else if (completion->res != -ENOBUFS)
    connection_ended(worker, connection, -completion->res);
  if (connection->generation == generation && !(completion->flags & IORING_CQE_F_MORE))
    start_receiving(worker, connection);
}

static void handle(struct worker *worker, const struct io_uring_cqe *completion) {
  union tag tag = {.bits = completion->user_data};
  struct connection *connection = &worker->connections[tag.connection];
  if (tag.generation != connection->generation)
    return;
  if (tag.operation == RECEIVE) {
    handle_receive(worker, connection, completion);
  } else if (tag.operation == SEND) {
    connection_sent(worker, connection, completion->res == -EAGAIN ? 0 : completion->res);
  } else if (tag.operation == CONNECT) {
    connection_established(worker, connection, completion->res < 0 || completion->res & POLLERR);
    if (connection->generation == tag.generation)
      start_receiving(worker, connection);
  }
}

static int enter(struct io_uring *ring, int64_t deadline) {
  int64_t wait = deadline ? deadline - clock_now() : 0;
  if (wait <= 0)
    return io_uring_submit_and_get_events(ring);
  struct __kernel_timespec timeout = {wait / SECOND, wait % SECOND};
  struct io_uring_cqe *first;
  return io_uring_submit_and_wait_timeout(ring, &first, 1, &timeout, NULL);
}

static int poll_events(struct worker *worker, int64_t deadline) {
  struct poller *poller = worker->engine_state;
  check_entry(enter(&poller->ring, deadline));
  unsigned head, count = 0;
  struct io_uring_cqe *completion;
  io_uring_for_each_cqe(&poller->ring, head, completion) {
    handle(worker, completion);
    input_pool_release(&poller->inputs, completion);
    count++;
  }
  io_uring_cq_advance(&poller->ring, count);
  return (int)count;
}

const struct engine URING_ENGINE = {"io_uring",  start,        watch,
                                    send_output, close_socket, poll_events};

#else

bool engine_uring_works(void) {
  return false;
}

static void refuse(struct worker *worker) {
  (void)worker;
  fail("this build has no io_uring: install liburing 2.3 or later and rebuild, or use --engine "
       "epoll");
}

const struct engine URING_ENGINE = {.name = "io_uring", .start = refuse};

#endif
