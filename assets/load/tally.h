// What one thread counted, and the sum over threads.
#pragma once

#include "load/body.h"
#include "load/histogram.h"
#include "load/options.h"

enum error_kind {
  ERROR_CONNECT,
  ERROR_READ,
  ERROR_WRITE,
  ERROR_TIMEOUT,
  ERROR_STATUS,
  ERROR_BODY,
  ERROR_KINDS,
};

// Causes of socket errors that have no errno.
enum {
  CAUSE_CLOSED = 0,
  CAUSE_MALFORMED = -1,
  CAUSE_UNREQUESTED = -2,
  CAUSE_TLS = -3,
  CAUSE_STREAM_RESET = -4,
};

enum { STATUS_LIMIT = 1000, SLOWEST_KEPT = 3 };

// A request from when it is queued until it is answered.
struct exchange {
  const struct request *request;
  int64_t due, sent;
};

struct bodies {
  uint64_t count, longest;
};

// What is counted for each request of the mix.
struct counts {
  // With the responses that were awaited after the end.
  uint64_t requests;
  uint64_t errors[ERROR_KINDS];
  uint64_t unexpected_statuses[STATUS_LIMIT];
  struct histogram latency;
  // Of every response that was checked, measured or not. Bodies are a sample.
  uint64_t checked, statuses[STATUS_LIMIT];
  struct bodies bodies[BODY_KINDS][BODY_SIZE_CLASSES];
  // The worst latencies of the responses that were checked under load but not measured, worst
  // first.
  int64_t untimed_slowest[SLOWEST_KEPT];
  // Of the requests that were sent one at a time, and so never queued.
  struct histogram single_latency;
  // The time from each body's first byte to its last, summed over those two histograms' samples.
  int64_t streaming, single_streaming;
};

// One step of a turn's series.
struct step {
  uint64_t responses;
  // `silence` is the longest that a request waited while no other was answered either.
  int64_t slowest, silence;
};

struct tally {
  const struct options *options;
  // The measured time of the current turn, which follows its warm-up.
  int64_t start, end;
  // The measured time of the finished turns, and the CPU time used within it.
  int64_t duration, cpu;

  // Every response and error so far, and the current turn's worst latency, warm-ups included.
  uint64_t responses, error_count;
  int64_t slowest;
  // Whether responses outside the measured time are checked, and whether requests go one at a time.
  bool checks_all, is_single;
  // Under --step: the current turn's series. The last step lasts until the turn is over.
  struct step *steps;
  int step_count, step_index;
  int64_t step_end, last_response;

  // The responses that came within the measured time.
  uint64_t in_time;
  uint64_t bytes, reconnects, resent, unsent;
  // The errno, cause or status of the first error of each kind.
  int causes[ERROR_KINDS];
  bool has_cause[ERROR_KINDS];
  // The first response that a user could not go on from, in words.
  char flow_failure[256];
  // Responses in each second. NULL under --turns.
  uint64_t *series;
  struct counts *routes;
  // While a thread runs, this has only the errors that belong to no request. tally_add sums it.
  struct counts all;
  struct histogram service_latency, lag;
};

static inline bool tally_covers(const struct tally *tally, int64_t time) {
  return time >= tally->start && time < tally->end;
}

void tally_open(struct tally *tally, const struct options *options);
void tally_begin_turn(struct tally *tally, int64_t begin, int64_t warmup, int64_t duration);

// `request` is NULL for an error that belongs to none.
void tally_error(struct tally *tally, const struct request *request, enum error_kind kind,
                 int cause);
void tally_response(struct tally *tally, const struct exchange *exchange, int status,
                    const struct body *body, int64_t now);
// Judges a response, without counting or timing it.
void tally_check(struct tally *tally, const struct request *request, int status,
                 const struct body *body);
__attribute__((format(printf, 2, 3))) void tally_flow_failure(struct tally *tally,
                                                              const char *format, ...);

// A request given up on is recorded with the time that it had waited.
void tally_abandoned(struct tally *tally, const struct exchange *exchange, int64_t now);
void tally_unsent(struct tally *tally, const struct request *request, int64_t waited,
                  uint64_t count);

void tally_add(struct tally *sum, const struct tally *part);
int tally_whole_seconds(const struct tally *tally);

// `amount` for each second of the measured time.
double tally_per_second(const struct tally *tally, uint64_t amount);

// The responses a second of a route, or of `all`, in a sum of tallies.
double tally_rate(const struct tally *total, const struct counts *counts);
