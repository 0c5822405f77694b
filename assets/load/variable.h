// --variable: a value that is drawn afresh for each request.
#pragma once

#include <stdbool.h>

#include "common/buffer.h"

enum { MOST_VARIABLES = 1024 };

enum variable_kind { VARIABLE_RANDOM, VARIABLE_SEQUENCE, VARIABLE_UUID, VARIABLE_CHOICE };

struct variable {
  struct text name;
  enum variable_kind kind;
  // Its place among the variables.
  int index;
  // Random: `count` numbers from `first` on. Sequence: `first` and `step`. Choice: `count` values.
  int64_t first, step;
  uint64_t count;
  struct text *values;
};

// One thread's state. Threads interleave their sequences, and so never repeat each other.
struct draws {
  uint64_t random;
  int thread, threads;
  uint64_t taken[MOST_VARIABLES];
};

// Reads NAME=KIND. A bad definition is a usage error.
void variable_parse(struct variable *variable, const char *definition);

// Whether every value can stand in a request line.
bool variable_suits_path(const struct variable *variable);

void variable_draw(const struct variable *variable, struct draws *draws, struct buffer *out);
