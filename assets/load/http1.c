// HTTP/1.1. A request that does not vary is rendered once, and sent from that copy.
#include <stdio.h>

#include "common/clock.h"
#include "common/fail.h"
#include "load/protocol.h"
#include "load/user.h"
#include "load/worker.h"

enum { LARGEST_BATCH = 256 << 10, LONGEST_LENGTH_HEADER = 48 };

struct prepared {
  // From the end of the path to the end of the last header.
  struct buffer headers;
  // `copies` of the request, each `length` long, so that one send can carry a pipeline.
  // None of a request that varies.
  struct buffer batch;
  size_t length;
  int copies;
};

static void append(struct buffer *out, const char *text) {
  buffer_append(out, text, strlen(text));
}

static void render_header(const struct varying_header *header, struct worker *worker,
                          struct buffer *out) {
  struct text value = request_draw_header(header, &worker->draws, &worker->scratch);
  if (!value.length)
    return;
  append(out, header->name);
  append(out, ": ");
  buffer_append(out, value.start, value.length);
  append(out, "\r\n");
}

// `worker` may be NULL for a request that does not vary.
static void render(const struct request *request, const struct prepared *prepared,
                   struct worker *worker, struct buffer *out) {
  append(out, request->method);
  append(out, " ");
  struct text path = request->path_pattern
                         ? pattern_draw(request->path_pattern, &worker->draws, &worker->scratch)
                         : (struct text){request->path, strlen(request->path)};
  buffer_append(out, path.start, path.length);
  buffer_append(out, prepared->headers.bytes, prepared->headers.length);
  for (int index = 0; index < request->varying_header_count; index++)
    render_header(&request->varying_headers[index], worker, out);
  struct text body = request->body;
  if (request->body_pattern) {
    body = pattern_draw(request->body_pattern, &worker->draws, &worker->scratch);
    out->length +=
        sprintf(buffer_reserve(out, LONGEST_LENGTH_HEADER), "Content-Length: %zu\r\n", body.length);
  }
  append(out, "\r\n");
  buffer_append(out, body.start, body.length);
}

static const void *prepare(const struct request *request, const struct options *options) {
  struct prepared *prepared = allocate(1, sizeof *prepared);
  append(&prepared->headers, " HTTP/1.1\r\n");
  for (int index = 0; index < request->header_count; index++) {
    if (options->churn && header_is(request->headers[index], "Connection:"))
      continue;
    append(&prepared->headers, request->headers[index]);
    append(&prepared->headers, "\r\n");
  }
  if (options->churn)
    append(&prepared->headers, "Connection: close\r\n");
  if (request->path_pattern || request->body_pattern || request->varying_header_count)
    return prepared;
  for (; prepared->copies < options->pipeline && prepared->batch.length < LARGEST_BATCH;
       prepared->copies++)
    render(request, prepared, NULL, &prepared->batch);
  prepared->length = prepared->batch.length / prepared->copies;
  return prepared;
}

static const struct request *next_unwritten(const struct worker *worker,
                                            const struct connection *connection) {
  if (connection->written == connection->queued)
    return NULL;
  return connection_exchange(worker, connection, connection->written)->request;
}

// This and parse_and_keep stand apart, so that requests that are always the same pay for neither.
__attribute__((noinline)) static struct text
output_drawn(struct worker *worker, struct connection *connection, const struct request *request) {
  if (connection->user)
    user_begin_request(worker, connection->user, request);
  struct buffer *out = &connection->assembled;
  for (out->length = 0;
       out->length < LARGEST_BATCH && next_unwritten(worker, connection) == request;
       connection->written++)
    render(request, request->prepared, worker, out);
  return (struct text){out->bytes, out->length};
}

// Neighbouring requests of one kind go out in one send.
static struct text output(struct worker *worker, struct connection *connection) {
  const struct request *request = next_unwritten(worker, connection);
  if (!request)
    return (struct text){0};
  const struct prepared *prepared = request->prepared;
  if (prepared->copies) {
    int copies = 0;
    for (; copies < prepared->copies && next_unwritten(worker, connection) == request; copies++)
      connection->written++;
    return (struct text){prepared->batch.bytes, copies * prepared->length};
  }
  return output_drawn(worker, connection, request);
}

static enum reading complete(struct worker *worker, struct connection *connection, int64_t now) {
  struct response *response = &connection->response;
  connection_answer_oldest(worker, connection, response->status, &response->body, now);
  enum reading reading = response->closes ? READ_LAST_RESPONSE : READ_ON;
  response_reset(response);
  return reading;
}

// Some servers end a body with a line break that its length leaves out.
static bool only_line_breaks(const char *bytes, const char *end) {
  while (bytes < end && (*bytes == '\r' || *bytes == '\n'))
    bytes++;
  return bytes == end;
}

// Gives the parser a line or a stretch of body at a time, and so learns which bytes are which.
__attribute__((noinline)) static enum response_result
parse_and_keep(struct connection *connection, const struct response_expectation *expected,
               const char **cursor, const char *end) {
  struct response *response = &connection->response;
  struct reply *reply = &connection->user->reply;
  enum response_result result = RESPONSE_INCOMPLETE;
  while (*cursor < end && result == RESPONSE_INCOMPLETE) {
    struct text part = {*cursor, (size_t)(end - *cursor)};
    uint64_t body = response_body_ahead(response);
    if (body) {
      part.length = body < part.length ? body : part.length;
      reply_add_body(reply, part);
    } else {
      const char *newline = memchr(part.start, '\n', part.length);
      part.length = newline ? (size_t)(newline + 1 - part.start) : part.length;
      buffer_append(&reply->head, part.start, response_is_in_head(response) ? part.length : 0);
    }
    result = response_parse(response, expected, cursor, part.start + part.length);
  }
  return result;
}

static enum reading receive(struct worker *worker, struct connection *connection, struct text bytes,
                            int64_t now) {
  const char *at = bytes.start, *end = at + bytes.length;
  while (at < end && connection->written) {
    const struct request *request = connection_exchange(worker, connection, 0)->request;
    enum response_result result =
        connection->user ? parse_and_keep(connection, &request->expected, &at, end)
                         : response_parse(&connection->response, &request->expected, &at, end);
    if (result == RESPONSE_MALFORMED)
      return READ_MALFORMED;
    if (result == RESPONSE_INCOMPLETE) {
      struct body *body = &connection->response.body;
      if (body->length && !body->began)
        body->began = now;
      break;
    }
    if (complete(worker, connection, now) == READ_LAST_RESPONSE)
      return READ_LAST_RESPONSE;
  }
  return only_line_breaks(at, end) ? READ_ON : READ_UNREQUESTED;
}

static enum reading end(struct worker *worker, struct connection *connection, bool orderly) {
  const struct request *request = connection_exchange(worker, connection, 0)->request;
  if (orderly && response_ends_at_close(&connection->response, &request->expected))
    return complete(worker, connection, clock_now());
  return connection->response.started ? READ_CUT_OFF : READ_ON;
}

static void forget(struct worker *worker, struct connection *connection) {
  (void)worker;
  response_reset(&connection->response);
}

const struct protocol HTTP1_PROTOCOL = {
    "http/1.1", "not a valid HTTP/1.x response", prepare, output, receive, end, forget,
};
