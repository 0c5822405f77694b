// Parses the head of an HTTP/1.0 or 1.1 request. It keeps no state and allocates nothing.
#pragma once

#include <stdbool.h>

#include "common/buffer.h"

// The most that a request line and its headers may take together.
#define HEAD_LIMIT 16384

enum parse_result {
  PARSE_DONE,
  PARSE_INCOMPLETE,
  PARSE_MALFORMED,
  PARSE_BAD_HOST,
  PARSE_BAD_FRAMING,
  PARSE_TARGET_TOO_LONG,
  PARSE_HEAD_TOO_LARGE,
  PARSE_UNKNOWN_VERSION,
};

// The texts point into the caller's bytes.
struct request {
  struct text method;
  struct text target;
  size_t head_length;
  uint64_t content_length;
  bool is_http_1_0;
  bool keep_alive;
  bool chunked;
  bool expects_continue;
};

// `bytes` must be followed by BUFFER_PADDING readable bytes, whose values do not matter.
// Any result but PARSE_INCOMPLETE is final: more bytes cannot change it.
enum parse_result parse_request(const char *bytes, size_t length, struct request *request);
