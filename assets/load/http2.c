// HTTP/2, on nghttp2. Responses come in any order, so an exchange changes places with the oldest
// when it finishes.
#include <ctype.h>
#include <nghttp2/nghttp2.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/fail.h"
#include "load/protocol.h"
#include "load/text.h"
#include "load/user.h"
#include "load/worker.h"

enum { LARGEST_BATCH = 64 << 10, WINDOW = (1 << 30) - 1 };

// Pseudo-headers come first. The last field is for the length of a body that varies.
enum { METHOD, SCHEME, AUTHORITY, PATH, PSEUDO_HEADERS };
enum { MOST_FIELDS = PSEUDO_HEADERS + REQUEST_MOST_HEADERS + 3 };

struct prepared {
  size_t count;
  nghttp2_nv fields[MOST_FIELDS];
};

struct stream {
  int32_t id;
  int status;
  struct body body;
  // What is left to send of the request's body, which lies in `drawn` if it varies.
  struct text unsent;
  struct buffer drawn;
};

struct http2 {
  nghttp2_session *session;
  struct worker *worker;
  struct connection *connection;
  // When the bytes being read arrived.
  int64_t now;
  int32_t last_finished;
  // Whether the server has sent its SETTINGS, and whether it has broken the protocol.
  bool greeted, broken;
  // In the same slots as the connection's exchanges.
  struct stream streams[];
};

static nghttp2_nv field(const char *name, struct text value) {
  return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value.start, strlen(name), value.length,
                      NGHTTP2_NV_FLAG_NO_COPY_NAME | NGHTTP2_NV_FLAG_NO_COPY_VALUE};
}

static nghttp2_nv copied_field(const char *name, struct text value) {
  nghttp2_nv copied = field(name, value);
  copied.flags = NGHTTP2_NV_FLAG_NO_COPY_NAME;
  return copied;
}

// RFC 9113, section 8.2.2.
static bool is_for_http1(const char *header) {
  static const char *const NAMES[] = {
      "Host:", "Connection:", "Keep-Alive:", "Upgrade:", "Transfer-Encoding:", "Proxy-Connection:"};
  for (size_t index = 0; index < sizeof NAMES / sizeof *NAMES; index++)
    if (header_is(header, NAMES[index]))
      return true;
  return false;
}

static const void *prepare(const struct request *request, const struct options *options) {
  struct prepared *prepared = allocate(1, sizeof *prepared);
  nghttp2_nv *fields = prepared->fields;
  fields[METHOD] = field(":method", text_of(request->method));
  fields[SCHEME] = field(":scheme", text_of(options->target.secure ? "https" : "http"));
  fields[AUTHORITY] = field(":authority", header_value(request_header(request, "Host:")));
  fields[PATH] = field(":path", text_of(request->path));
  prepared->count = PSEUDO_HEADERS;
  for (int index = 0; index < request->header_count; index++) {
    const char *header = request->headers[index];
    if (is_for_http1(header))
      continue;
    char *name = allocate(strcspn(header, ":") + 1, 1);
    for (size_t at = 0; header[at] != ':'; at++)
      name[at] = (char)tolower(header[at]);
    fields[prepared->count++] = field(name, header_value(header));
  }
  return prepared;
}

static struct stream *stream_at(struct http2 *http2, int position) {
  return &http2->streams[connection_slot(http2->worker, http2->connection, position)];
}

// -1 for a stream that is finished. Servers mostly answer the oldest first.
static int position_of(struct http2 *http2, int32_t id) {
  for (int position = 0; id != http2->last_finished && position < http2->connection->written;
       position++)
    if (stream_at(http2, position)->id == id)
      return position;
  return -1;
}

static struct exchange *exchange_at(struct http2 *http2, int position) {
  return connection_exchange(http2->worker, http2->connection, position);
}

static void swap(struct http2 *http2, int one, int other) {
  struct stream stream = *stream_at(http2, one);
  struct exchange exchange = *exchange_at(http2, one);
  *stream_at(http2, one) = *stream_at(http2, other);
  *exchange_at(http2, one) = *exchange_at(http2, other);
  *stream_at(http2, other) = stream;
  *exchange_at(http2, other) = exchange;
}

// Makes it the oldest, which is what the connection can take off its ring.
static void finish(struct http2 *http2, int position) {
  http2->last_finished = stream_at(http2, position)->id;
  if (position)
    swap(http2, 0, position);
}

// The server has promised that it did not act on this request, so even a POST can be repeated.
static void send_again(struct http2 *http2, int position) {
  swap(http2, position, --http2->connection->written);
  http2->worker->tally.resent++;
}

static void complete(struct http2 *http2, int position) {
  finish(http2, position);
  struct stream *stream = stream_at(http2, 0);
  const struct response_expectation *expected = &exchange_at(http2, 0)->request->expected;
  stream->body.differs |= expected->body && stream->body.length != expected->body_length;
  connection_answer_oldest(http2->worker, http2->connection, stream->status, &stream->body,
                           http2->now);
}

static void go_away(struct http2 *http2, const nghttp2_goaway *goaway) {
  struct connection *connection = http2->connection;
  connection->retiring = true;
  http2->broken |= goaway->error_code != NGHTTP2_NO_ERROR && !connection->reused;
  for (int position = connection->written - 1; position >= 0; position--)
    if (stream_at(http2, position)->id > goaway->last_stream_id)
      send_again(http2, position);
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
  (void)session;
  struct http2 *http2 = context;
  uint8_t type = frame->hd.type;
  http2->greeted = true;
  if (type == NGHTTP2_GOAWAY)
    go_away(http2, &frame->goaway);
  bool ends = (type == NGHTTP2_DATA || type == NGHTTP2_HEADERS) &&
              frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
  int position = ends ? position_of(http2, frame->hd.stream_id) : -1;
  if (position >= 0)
    complete(http2, position);
  return 0;
}

// nghttp2 has checked that the only pseudo-header is :status, and that it has three digits.
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *context) {
  (void)session, (void)flags;
  struct http2 *http2 = context;
  struct text field = {(const char *)name, name_length}, text = {(const char *)value, value_length};
  if (http2->connection->user)
    reply_add_header(&http2->connection->user->reply, field, text);
  bool is_wanted = *name == ':' || text_is(field, "content-encoding");
  int position = is_wanted ? position_of(http2, frame->hd.stream_id) : -1;
  if (position < 0)
    return 0;
  struct stream *stream = stream_at(http2, position);
  if (*name == ':')
    stream->status = (value[0] - '0') * 100 + (value[1] - '0') * 10 + value[2] - '0';
  else
    stream->body.is_compressed = !text_is(text, "identity");
  return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *bytes,
                   size_t length, void *context) {
  (void)session, (void)flags;
  struct http2 *http2 = context;
  int position = position_of(http2, id);
  if (position < 0)
    return 0;
  struct stream *stream = stream_at(http2, position);
  const struct response_expectation *expected = &exchange_at(http2, position)->request->expected;
  if (!stream->body.length)
    stream->body.began = http2->now;
  body_add(&stream->body, (const char *)bytes, length);
  if (http2->connection->user)
    reply_add_body(&http2->connection->user->reply, (struct text){(const char *)bytes, length});
  if (expected->body && !stream->body.differs)
    stream->body.differs =
        stream->body.length > expected->body_length ||
        memcmp(expected->body + stream->body.length - length, bytes, length) != 0;
  return 0;
}

static int on_close(nghttp2_session *session, int32_t id, uint32_t error, void *context) {
  (void)session;
  struct http2 *http2 = context;
  int position = position_of(http2, id);
  if (position >= 0 && error == NGHTTP2_REFUSED_STREAM) {
    send_again(http2, position);
  } else if (position >= 0) {
    tally_error(&http2->worker->tally, exchange_at(http2, position)->request, ERROR_READ,
                CAUSE_STREAM_RESET);
    finish(http2, position);
    connection_finish_oldest(http2->worker, http2->connection);
  }
  return 0;
}

// An upload ends with a reset once the server has answered, as a server that refuses it expects.
static ssize_t read_body(nghttp2_session *session, int32_t id, uint8_t *into, size_t room,
                         uint32_t *flags, nghttp2_data_source *source, void *http2) {
  (void)session, (void)source;
  int position = position_of(http2, id);
  if (position < 0)
    return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  struct text *unsent = &stream_at(http2, position)->unsent;
  size_t length = unsent->length < room ? unsent->length : room;
  memcpy(into, unsent->start, length);
  *unsent = (struct text){unsent->start + length, unsent->length - length};
  if (!unsent->length)
    *flags |= NGHTTP2_DATA_FLAG_EOF;
  return (ssize_t)length;
}

static ssize_t check(ssize_t result) {
  if (result < 0)
    fail("nghttp2 failed: %s", nghttp2_strerror((int)result));
  return result;
}

static struct http2 *session_of(struct worker *worker, struct connection *connection) {
  if (connection->http2)
    return connection->http2;
  struct http2 *http2 = connection->http2 =
      allocate(1, sizeof *http2 + worker->options->pipeline * sizeof *http2->streams);
  http2->worker = worker;
  http2->connection = connection;
  nghttp2_session_callbacks *callbacks;
  check(nghttp2_session_callbacks_new(&callbacks));
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
  nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
  check(nghttp2_session_client_new(&http2->session, callbacks, http2));
  nghttp2_session_callbacks_del(callbacks);
  const nghttp2_settings_entry settings[] = {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
                                             {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW}};
  check(nghttp2_submit_settings(http2->session, NGHTTP2_FLAG_NONE, settings, 2));
  check(nghttp2_session_set_local_window_size(http2->session, NGHTTP2_FLAG_NONE, 0, WINDOW));
  return http2;
}

// The values lie one after another in `values`. nghttp2 copies them, and lowers the names' case.
static size_t draw_headers(struct worker *worker, const struct request *request, nghttp2_nv *fields,
                           struct buffer *values) {
  size_t count = 0;
  values->length = 0;
  for (int index = 0; index < request->varying_header_count; index++) {
    const struct varying_header *header = &request->varying_headers[index];
    struct text value = request_draw_header(header, &worker->draws, &worker->scratch);
    buffer_append(values, value.start, value.length);
    fields[count] = field(header->name, value);
    fields[count].flags = NGHTTP2_NV_FLAG_NONE;
    count += value.length > 0;
  }
  for (size_t index = 0, at = 0; index < count; at += fields[index++].valuelen)
    fields[index].value = (uint8_t *)values->bytes + at;
  return count;
}

static void submit(struct http2 *http2) {
  struct worker *worker = http2->worker;
  int position = http2->connection->written++;
  const struct request *request = exchange_at(http2, position)->request;
  const struct prepared *prepared = request->prepared;
  struct stream *stream = stream_at(http2, position);
  *stream = (struct stream){.unsent = request->body, .drawn = stream->drawn};

  nghttp2_nv fields[MOST_FIELDS];
  size_t count = prepared->count;
  memcpy(fields, prepared->fields, count * sizeof *fields);
  if (http2->connection->user)
    user_begin_request(worker, http2->connection->user, request);
  if (request->varying_header_count)
    count += draw_headers(worker, request, fields + count, &worker->drawn_headers);
  if (request->path_pattern)
    fields[PATH] = copied_field(
        ":path", pattern_draw(request->path_pattern, &worker->draws, &worker->scratch));
  char digits[24];
  if (request->body_pattern) {
    stream->unsent = pattern_draw(request->body_pattern, &worker->draws, &stream->drawn);
    sprintf(digits, "%zu", stream->unsent.length);
    fields[count++] = copied_field("content-length", text_of(digits));
  }
  const nghttp2_data_provider body = {.read_callback = read_body};
  stream->id = (int32_t)check(nghttp2_submit_request(http2->session, NULL, fields, count,
                                                     stream->unsent.length ? &body : NULL, NULL));
  // A connection has only so many stream ids.
  http2->connection->retiring = stream->id == INT32_MAX;
}

static struct text output(struct worker *worker, struct connection *connection) {
  struct http2 *http2 = session_of(worker, connection);
  while (connection->written < connection->queued && !connection->retiring)
    submit(http2);
  struct buffer *out = &connection->assembled;
  const uint8_t *bytes;
  size_t length;
  out->length = 0;
  while (out->length < LARGEST_BATCH &&
         (length = (size_t)check(nghttp2_session_mem_send(http2->session, &bytes))))
    buffer_append(out, (const char *)bytes, length);
  return (struct text){out->bytes, out->length};
}

static enum reading receive(struct worker *worker, struct connection *connection, struct text bytes,
                            int64_t now) {
  struct http2 *http2 = session_of(worker, connection);
  http2->now = now;
  ssize_t result =
      nghttp2_session_mem_recv(http2->session, (const uint8_t *)bytes.start, bytes.length);
  return result < 0 || http2->broken ? READ_MALFORMED : READ_ON;
}

static enum reading end(struct worker *worker, struct connection *connection, bool orderly) {
  (void)orderly;
  struct http2 *http2 = session_of(worker, connection);
  if (!http2->greeted)
    return READ_MALFORMED;
  for (int position = 0; position < connection->written; position++)
    if (stream_at(http2, position)->status)
      return READ_CUT_OFF;
  // After a GOAWAY, the streams that are left are those that the server promised to answer.
  return connection->retiring ? READ_CUT_OFF : READ_ON;
}

static void forget(struct worker *worker, struct connection *connection) {
  struct http2 *http2 = connection->http2;
  if (!http2)
    return;
  nghttp2_session_del(http2->session);
  for (int slot = 0; slot < worker->options->pipeline; slot++)
    buffer_release(&http2->streams[slot].drawn);
  free(http2);
  connection->http2 = NULL;
}

const struct protocol HTTP2_PROTOCOL = {
    "h2", "not valid HTTP/2; does the server speak it?", prepare, output, receive, end, forget,
};
