// One kind of request: what the flags say of it, and its bytes, rendered once.
#pragma once

#include "load/response.h"
#include "load/target.h"

enum { REQUEST_MOST_HEADERS = 100, REQUEST_LARGEST_BODY = 64 << 20 };

struct request {
  // `index` is its place in the mix.
  int index, weight;
  // `name` is what results call it.
  const char *name, *method, *path;
  const char *headers[REQUEST_MOST_HEADERS];
  int header_count;
  // The headers before this index came from the flags that all requests share.
  int shared_header_count;
  const char *body;
  size_t body_length;
  // 0 accepts 200 to 399.
  int expected_status;
  struct response_expectation expected;

  // `copies` of the request, each `length` long, so that one send can carry a pipeline.
  char *bytes;
  size_t length;
  int copies;
  bool idempotent;
};

// Each of these ends in a usage error for a bad value.
void request_set_method(struct request *request, const char *method);
void request_set_line(struct request *request, const char *weight_method_path);
void request_add_header(struct request *request, const char *header);
void request_render(struct request *request, const struct target *target, int pipeline, bool churn);

// The file's bytes exactly as they are, for a body.
const char *request_read_file(const char *flag, const char *path, size_t *length);
