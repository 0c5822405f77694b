// One request of the mix, as the flags describe it.
#pragma once

#include "load/pattern.h"
#include "load/response.h"
#include "load/target.h"

enum { REQUEST_MOST_HEADERS = 100 };

struct request {
  // `index` is its place in the mix.
  int index, weight;
  // `name` is what results call it.
  const char *name, *method, *path;
  // Lines like "Name: value". request_complete adds up to two.
  const char *headers[REQUEST_MOST_HEADERS + 2];
  int header_count;
  // The headers before this index came from the flags that all requests share.
  int shared_header_count;
  // `start` is NULL without a body.
  struct text body;
  // NULL unless the path, or the body, varies. Such a body has no Content-Length in `headers`.
  const struct piece *path_pattern, *body_pattern;
  // 0 accepts 200 to 399.
  int expected_status;
  struct response_expectation expected;
  bool idempotent;
  // What the protocol prepared, to send it cheaply.
  const void *prepared;
};

// Each of these ends in a usage error for a bad value.
void request_set_method(struct request *request, const char *method);
void request_set_line(struct request *request, const char *weight_method_path);
// Takes a header, or @FILE with one on each line.
void request_add_headers(struct request *request, const char *value);
// Fills in what the flags left out.
void request_complete(struct request *request, const struct target *target,
                      const struct variable *variables, int variable_count);

// Whether `header` has the name that starts `other`, which includes the colon.
bool header_is(const char *header, const char *other);
// Without the spaces around it.
struct text header_value(const char *header);
// The last header of that name, such as "Host:", or NULL.
const char *request_header(const struct request *request, const char *name);
