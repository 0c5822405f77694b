#include "load/tally.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/fail.h"

// Telling a body's kind costs as much as parsing its response. A prime falls into step with no mix.
enum { ALL_BODIES_UNTIL = 1000, BODY_SAMPLE_GAP = 61 };

void tally_open(struct tally *tally, const struct options *options) {
  tally->options = options;
  tally->routes = allocate(options->request_count, sizeof *tally->routes);
  if (!options->turns)
    tally->series = allocate(options->duration / SECOND + 1, sizeof *tally->series);
}

void tally_begin_turn(struct tally *tally, int64_t begin, int64_t warmup, int64_t duration) {
  int64_t step = tally->options->step;
  tally->start = begin + warmup;
  tally->end = tally->start + duration;
  tally->slowest = 0;
  if (!step)
    return;
  free(tally->steps);
  tally->step_count = (int)later((warmup + duration) / step, 1);
  tally->steps = allocate(tally->step_count, sizeof *tally->steps);
  tally->step_index = 0;
  tally->step_end = begin + step;
}

static void note_in_step(struct tally *tally, int64_t latency, int64_t now) {
  for (; now >= tally->step_end && tally->step_index + 1 < tally->step_count; tally->step_index++)
    tally->step_end += tally->options->step;
  struct step *step = &tally->steps[tally->step_index];
  step->responses++;
  step->slowest = later(step->slowest, latency);
  step->silence = later(step->silence, earlier(latency, now - tally->last_response));
  tally->last_response = now;
}

static struct counts *counts_of(struct tally *tally, const struct request *request) {
  return request ? &tally->routes[request->index] : &tally->all;
}

static void note_cause(struct tally *tally, enum error_kind kind, int cause) {
  if (!tally->has_cause[kind])
    tally->causes[kind] = cause;
  tally->has_cause[kind] = true;
}

void tally_error(struct tally *tally, const struct request *request, enum error_kind kind,
                 int cause) {
  tally->error_count++;
  counts_of(tally, request)->errors[kind]++;
  note_cause(tally, kind, cause);
}

static void record_latency(struct tally *tally, const struct exchange *exchange, int64_t now) {
  histogram_record(&counts_of(tally, exchange->request)->latency, now - exchange->due, 1);
  if (tally->options->rate)
    histogram_record(&tally->service_latency, now - exchange->sent, 1);
}

void tally_flow_failure(struct tally *tally, const char *format, ...) {
  if (*tally->flow_failure)
    return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(tally->flow_failure, sizeof tally->flow_failure, format, arguments);
  va_end(arguments);
}

static void add_bodies(struct bodies *sum, struct bodies part) {
  sum->count += part.count;
  sum->longest = part.longest > sum->longest ? part.longest : sum->longest;
}

void tally_check(struct tally *tally, const struct request *request, int status,
                 const struct body *body) {
  struct counts *counts = &tally->routes[request->index];
  counts->statuses[status]++;
  bool is_sample = ++counts->checked > ALL_BODIES_UNTIL;
  if (!is_sample || counts->checked % BODY_SAMPLE_GAP == 0)
    add_bodies(&counts->bodies[body_kind(body)][body_size_class(body)],
               (struct bodies){is_sample ? BODY_SAMPLE_GAP : 1, body->length});
  if (!request_expects(request, status)) {
    counts->unexpected_statuses[status]++;
    tally_error(tally, request, ERROR_STATUS, status);
  } else if (body->differs) {
    tally_error(tally, request, ERROR_BODY, 0);
  }
}

static void note_untimed(struct counts *counts, int64_t latency) {
  int64_t *slowest = counts->untimed_slowest;
  for (int place = SLOWEST_KEPT - 1; place >= 0 && latency > slowest[place]; place--)
    slowest[place] = place ? earlier(latency, slowest[place - 1]) : latency;
}

void tally_response(struct tally *tally, const struct exchange *exchange, int status,
                    const struct body *body, int64_t now) {
  const struct request *request = exchange->request;
  struct counts *counts = &tally->routes[request->index];
  tally->responses++;
  tally->slowest = later(tally->slowest, now - exchange->due);
  if (tally->steps)
    note_in_step(tally, now - exchange->due, now);
  int64_t streaming = body->began ? now - body->began : 0;
  if (tally->is_single) {
    histogram_record(&counts->single_latency, now - exchange->due, 1);
    counts->single_streaming += streaming;
  }
  if (tally_covers(tally, now)) {
    tally->in_time++;
    if (tally->series)
      tally->series[(now - tally->start) / SECOND]++;
  }
  // Requests in flight at any instant are slower than most. A short turn that took those at its
  // start as well as those at its end would overstate the tail.
  bool is_measured =
      tally->options->turns ? tally_covers(tally, exchange->due) : now >= tally->start;
  if (is_measured) {
    counts->requests++;
    counts->streaming += streaming;
    record_latency(tally, exchange, now);
    if (now - exchange->sent > tally->options->timeout)
      tally_error(tally, request, ERROR_TIMEOUT, 0);
  } else if (tally->checks_all && !tally->is_single) {
    note_untimed(counts, now - exchange->due);
  }
  if (is_measured || tally->checks_all)
    tally_check(tally, request, status, body);
}

void tally_abandoned(struct tally *tally, const struct exchange *exchange, int64_t now) {
  tally->slowest = later(tally->slowest, now - exchange->due);
  record_latency(tally, exchange, now);
  if (now - exchange->sent >= tally->options->timeout)
    tally_error(tally, exchange->request, ERROR_TIMEOUT, 0);
}

void tally_unsent(struct tally *tally, const struct request *request, int64_t waited,
                  uint64_t count) {
  histogram_record(&counts_of(tally, request)->latency, waited, count);
  tally->unsent += count;
}

static void add_counts(struct counts *sum, const struct counts *part) {
  sum->requests += part->requests;
  for (int kind = 0; kind < ERROR_KINDS; kind++)
    sum->errors[kind] += part->errors[kind];
  for (int status = 0; status < STATUS_LIMIT; status++) {
    sum->statuses[status] += part->statuses[status];
    sum->unexpected_statuses[status] += part->unexpected_statuses[status];
  }
  for (int kind = 0; kind < BODY_KINDS; kind++)
    for (int size = 0; size < BODY_SIZE_CLASSES; size++)
      add_bodies(&sum->bodies[kind][size], part->bodies[kind][size]);
  for (int place = 0; place < SLOWEST_KEPT; place++)
    note_untimed(sum, part->untimed_slowest[place]);
  sum->streaming += part->streaming;
  sum->single_streaming += part->single_streaming;
  histogram_add(&sum->single_latency, &part->single_latency);
  histogram_add(&sum->latency, &part->latency);
}

void tally_add(struct tally *sum, const struct tally *part) {
  // Only an interruption makes the threads' times differ, and then by very little.
  sum->duration = later(sum->duration, part->duration);
  sum->cpu += part->cpu;
  sum->responses += part->responses;
  sum->in_time += part->in_time;
  sum->bytes += part->bytes;
  sum->reconnects += part->reconnects;
  sum->resent += part->resent;
  sum->unsent += part->unsent;
  for (int kind = 0; kind < ERROR_KINDS; kind++)
    if (part->has_cause[kind])
      note_cause(sum, kind, part->causes[kind]);
  tally_flow_failure(sum, "%s", part->flow_failure);
  for (int second = 0; second < tally_whole_seconds(part); second++)
    sum->series[second] += part->series[second];
  add_counts(&sum->all, &part->all);
  for (int route = 0; route < sum->options->request_count; route++) {
    add_counts(&sum->routes[route], &part->routes[route]);
    add_counts(&sum->all, &part->routes[route]);
  }
  histogram_add(&sum->service_latency, &part->service_latency);
  histogram_add(&sum->lag, &part->lag);
}

int tally_whole_seconds(const struct tally *tally) {
  return tally->series ? (int)(tally->duration / SECOND) : 0;
}

double tally_per_second(const struct tally *tally, uint64_t amount) {
  return tally->duration ? (double)amount * SECOND / tally->duration : 0;
}

// A route gets its share of the whole rate. Counted by itself, a slow one would lose the responses
// that come after the end, which in a short turn are most of them.
double tally_rate(const struct tally *total, const struct counts *counts) {
  double rate = tally_per_second(total, total->in_time);
  if (counts == &total->all)
    return rate;
  return counts->requests ? rate * (double)counts->requests / (double)total->all.requests : 0;
}
