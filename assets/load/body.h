// What is kept of a response's body: enough to tell when a route begins to answer something else.
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { BODY_START_KEPT = 48, BODY_SIZE_CLASSES = 32 };

enum body_kind {
  BODY_EMPTY,
  BODY_ERROR,
  BODY_OBJECT,
  BODY_LIST,
  BODY_MARKUP,
  BODY_NUMBER,
  BODY_TEXT,
  BODY_BINARY,
  BODY_COMPRESSED,
  BODY_UNFINISHED,
  BODY_INDENTED_OBJECT,
  BODY_INDENTED_LIST,
  BODY_KINDS,
};

struct body {
  uint64_t length;
  // When it began to arrive. May be zero if all of it came at once.
  int64_t began;
  // It is not the body that the request expects.
  bool differs;
  // It has a Content-Encoding.
  bool is_compressed;
  // It is a JSON object that ends with an error, as GraphQL's and JSON-RPC's do.
  bool has_late_errors;
  // The last byte that is not white space.
  char last;
  char start[BODY_START_KEPT];
};

extern const char *const BODY_KIND_NAMES[BODY_KINDS];

bool body_ends_with_errors(const char *bytes, size_t length);

static inline void body_add(struct body *body, const char *bytes, size_t length) {
  if (body->length < BODY_START_KEPT) {
    size_t room = BODY_START_KEPT - body->length;
    memcpy(body->start + body->length, bytes, length < room ? length : room);
  }
  body->length += length;
  if (body->length > BODY_START_KEPT && *body->start == '{')
    body->has_late_errors |= body_ends_with_errors(bytes, length);
  while (length && isspace((unsigned char)bytes[length - 1]))
    length--;
  if (length)
    body->last = bytes[length - 1];
}

enum body_kind body_kind(const struct body *body);

// A body of class N has fewer than 2^N bytes, and at least half as many.
int body_size_class(const struct body *body);
