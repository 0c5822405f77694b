// Times are in nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define HOUR (3600 * SECOND)

static inline int64_t clock_read(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t clock_now(void) {
  return clock_read(CLOCK_MONOTONIC);
}

static inline int64_t earlier(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b) {
  return a > b ? a : b;
}
