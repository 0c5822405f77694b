#include "load/response.h"

#include <string.h>

enum state {
  STATUS_LINE,
  HEADER,
  CHUNK_SIZE,
  CHUNK_END,
  TRAILER,
  SIZED_BODY,
  CHUNK,
  BODY_UNTIL_CLOSE,
  COMPLETE,
  MALFORMED,
};

// Far beyond any real body, and far from overflow.
#define LARGEST_BODY (UINT64_C(1) << 56)

struct text {
  const char *start, *end;
};

static size_t length_of(struct text text) {
  return (size_t)(text.end - text.start);
}

static bool is_blank(char character) {
  return character == ' ' || character == '\t';
}

static struct text trim(struct text text) {
  while (text.start < text.end && is_blank(text.start[0]))
    text.start++;
  while (text.start < text.end && is_blank(text.end[-1]))
    text.end--;
  return text;
}

// Drops `prefix`, given in lower case, if the text starts with it in any case.
static inline bool skip(struct text *text, const char *prefix) {
  size_t length = strlen(prefix);
  if (length_of(*text) < length)
    return false;
  // Eight bytes at a time, of which the last may overlap. Only a prefix's letters have bit 0x40.
  size_t size = length < 8 ? length : 8;
  for (size_t next = 0; next < length; next += size) {
    size_t at = next + size > length ? length - size : next;
    uint64_t found = 0, wanted = 0;
    memcpy(&found, text->start + at, size);
    memcpy(&wanted, prefix + at, size);
    if ((found | (wanted & UINT64_C(0x4040404040404040)) >> 1) != wanted)
      return false;
  }
  text->start += length;
  return true;
}

static inline bool equals(struct text text, const char *word) {
  return skip(&text, word) && !length_of(text);
}

static struct text take_list_item(struct text *list) {
  const char *comma = memchr(list->start, ',', length_of(*list));
  struct text item = {list->start, comma ? comma : list->end};
  list->start = comma ? comma + 1 : list->end;
  return trim(item);
}

// At least `base` for what is no digit.
static inline unsigned digit_value(char character, unsigned base) {
  unsigned decimal = (unsigned)character - '0', letter = (unsigned)(character | 0x20) - 'a';
  return base == 10 || decimal < 10 ? decimal : letter < 6 ? letter + 10 : base;
}

static inline bool take_number(struct text *text, unsigned base, uint64_t *number) {
  const char *first = text->start;
  for (*number = 0; text->start < text->end && digit_value(*text->start, base) < base;
       text->start++) {
    *number = *number * base + digit_value(*text->start, base);
    if (*number > LARGEST_BODY)
      return false;
  }
  return text->start > first;
}

static enum state read_status_line(struct response *response, struct text line) {
  if (!length_of(line))
    return STATUS_LINE;
  response->is_http10 = !skip(&line, "http/1.1 ");
  if (response->is_http10 && !skip(&line, "http/1.0 "))
    return MALFORMED;
  uint64_t status;
  if (!take_number(&line, 10, &status) || status < 100 || status > 999)
    return MALFORMED;
  response->status = (int)status;
  response->started = true;
  return !length_of(line) || is_blank(*line.start) ? HEADER : MALFORMED;
}

static bool read_content_length(struct response *response, struct text value) {
  uint64_t length;
  value = trim(value);
  if (!take_number(&value, 10, &length) || length_of(value))
    return false;
  if (response->has_length && length != response->remaining)
    return false;
  response->has_length = true;
  response->remaining = length;
  return true;
}

static void read_transfer_encoding(struct response *response, struct text codings) {
  response->has_encoding = true;
  while (length_of(codings))
    response->chunked = equals(take_list_item(&codings), "chunked");
}

static void read_connection(struct response *response, struct text options) {
  // Nearly every response that has the header says just this.
  if (equals(options, " keep-alive")) {
    response->keeps_alive = true;
    return;
  }
  while (length_of(options)) {
    struct text option = take_list_item(&options);
    response->closes |= equals(option, "close");
    response->keeps_alive |= equals(option, "keep-alive");
  }
}

static enum state read_header(struct response *response, struct text line) {
  if ((*line.start | 0x20) != 'c' && (*line.start | 0x20) != 't')
    return HEADER;
  bool whole = length_of(line) < RESPONSE_LINE_KEPT - 1;
  if (skip(&line, "content-length:"))
    return whole && read_content_length(response, line) ? HEADER : MALFORMED;
  if (skip(&line, "transfer-encoding:"))
    read_transfer_encoding(response, line);
  else if (skip(&line, "connection:"))
    read_connection(response, line);
  else if (skip(&line, "content-encoding:"))
    response->body.is_compressed = !equals(trim(line), "identity");
  else
    return HEADER;
  return whole ? HEADER : MALFORMED;
}

// The order of these rules is that of RFC 9112, section 6.3.
static enum state end_head(struct response *response, bool headers_only) {
  if (response->status == 101)
    return MALFORMED;
  if (response->status < 200) {
    response->has_length = response->has_encoding = response->chunked = false;
    return STATUS_LINE;
  }
  response->closes |= response->is_http10 && !response->keeps_alive;
  if (headers_only || response->status == 204 || response->status == 304)
    return COMPLETE;
  if (response->chunked)
    return CHUNK_SIZE;
  if (response->has_length && !response->has_encoding)
    return response->remaining ? SIZED_BODY : COMPLETE;
  response->closes = true;
  return BODY_UNTIL_CLOSE;
}

static enum state read_chunk_size(struct response *response, struct text line) {
  if (!take_number(&line, 16, &response->remaining))
    return MALFORMED;
  line = trim(line);
  if (length_of(line) && *line.start != ';')
    return MALFORMED;
  response->head_length = 0;
  return response->remaining ? CHUNK : TRAILER;
}

static enum state read_line(struct response *response, struct text line, bool headers_only) {
  switch (response->state) {
  case STATUS_LINE:
    return read_status_line(response, line);
  case HEADER:
    return length_of(line) ? read_header(response, line) : end_head(response, headers_only);
  case CHUNK_SIZE:
    return read_chunk_size(response, line);
  case CHUNK_END:
    return length_of(line) ? MALFORMED : CHUNK_SIZE;
  default:
    return length_of(line) ? TRAILER : COMPLETE;
  }
}

static struct text join_partial_line(struct response *response, struct text piece) {
  memcpy(response->partial_line + response->partial_length, piece.start, length_of(piece));
  response->partial_length += length_of(piece);
  return (struct text){response->partial_line, response->partial_line + response->partial_length};
}

// A line that arrives whole is read where it lies.
static enum state consume_line(struct response *response, struct text *input, bool headers_only) {
  const char *newline = memchr(input->start, '\n', length_of(*input));
  struct text line = {input->start, newline ? newline : input->end};
  input->start = newline ? newline + 1 : input->end;
  size_t consumed = (size_t)(input->start - line.start);
  if (consumed > RESPONSE_HEAD_LIMIT - response->head_length)
    return MALFORMED;
  response->head_length += consumed;

  size_t room = RESPONSE_LINE_KEPT - response->partial_length;
  if (length_of(line) > room)
    line.end = line.start + room;
  if (!newline || response->partial_length)
    line = join_partial_line(response, line);
  if (!newline) {
    response->started |= length_of(line) > 1;
    return response->state;
  }
  response->partial_length = 0;
  if (length_of(line) && line.end[-1] == '\r')
    line.end--;
  return read_line(response, line, headers_only);
}

static enum state consume_body(struct response *response, struct text *input,
                               const struct response_expectation *expected) {
  bool bounded = response->state != BODY_UNTIL_CLOSE;
  size_t length = length_of(*input);
  if (bounded && length > response->remaining)
    length = response->remaining;
  if (expected->body && !response->body.differs)
    response->body.differs =
        length > expected->body_length - response->body.length ||
        memcmp(input->start, expected->body + response->body.length, length) != 0;
  body_add(&response->body, input->start, length);
  input->start += length;
  if (!bounded || (response->remaining -= length))
    return response->state;
  return response->state == CHUNK ? CHUNK_END : COMPLETE;
}

static void finish(struct response *response, const struct response_expectation *expected) {
  response->body.differs |= expected->body && response->body.length != expected->body_length;
}

void response_reset(struct response *response) {
  memset(response, 0, offsetof(struct response, partial_line));
}

enum response_result response_parse(struct response *response,
                                    const struct response_expectation *expected,
                                    const char **cursor, const char *end) {
  struct text input = {*cursor, end};
  while (length_of(input) && response->state < COMPLETE)
    response->state = response->state < SIZED_BODY
                          ? consume_line(response, &input, expected->headers_only)
                          : consume_body(response, &input, expected);
  *cursor = input.start;
  if (response->state != COMPLETE)
    return response->state == MALFORMED ? RESPONSE_MALFORMED : RESPONSE_INCOMPLETE;
  finish(response, expected);
  return RESPONSE_COMPLETE;
}

uint64_t response_body_ahead(const struct response *response) {
  if (response->state == BODY_UNTIL_CLOSE)
    return LARGEST_BODY;
  return response->state == SIZED_BODY || response->state == CHUNK ? response->remaining : 0;
}

bool response_is_in_head(const struct response *response) {
  return response->state <= HEADER;
}

bool response_ends_at_close(struct response *response,
                            const struct response_expectation *expected) {
  if (response->state != BODY_UNTIL_CLOSE)
    return false;
  finish(response, expected);
  return true;
}
