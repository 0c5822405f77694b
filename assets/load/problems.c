// Judges whether a run is valid.
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "load/outcome.h"
#include "load/protocol.h"
#include "load/tls.h"
#include "load/units.h"

// Clients that start further apart than this did not load the server together.
#define LATEST_START SECOND

__attribute__((format(printf, 2, 3))) static void add(struct outcome *outcome, const char *format,
                                                      ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->problems[outcome->problem_count++], sizeof *outcome->problems, format,
            arguments);
  va_end(arguments);
}

static const char *describe(int cause, const struct options *options) {
  switch (cause) {
  case CAUSE_CLOSED:
    return "the server closed before it had answered";
  case CAUSE_MALFORMED:
    return options->protocol->malformed;
  case CAUSE_TLS:
    return TLS.first_failure;
  case CAUSE_STREAM_RESET:
    return "an HTTP/2 stream was reset before its response was complete";
  case CAUSE_UNREQUESTED:
    return "bytes that answer no request";
  case EADDRNOTAVAIL:
    return "no local port is free; widen net.ipv4.ip_local_port_range";
  default:
    return strerror(cause);
  }
}

// Editors add these to a file unseen.
static const char *body_hint(const struct options *options) {
  for (int index = 0; index < options->request_count; index++) {
    const struct response_expectation *expected = &options->requests[index].expected;
    size_t length = expected->body ? expected->body_length : 0;
    if (length >= 3 && memcmp(expected->body, "\xef\xbb\xbf", 3) == 0)
      return " (an expected body starts with a byte order mark: does the server's?)";
    if (length && expected->body[length - 1] == '\n')
      return " (an expected body ends in a line break: does the server's?)";
  }
  return "";
}

static void add_errors(struct outcome *outcome, const struct options *options) {
  static const char *const SOCKET_ERRORS[] = {"connect", "read", "write"};
  const uint64_t *errors = outcome->total.all.errors;
  const int *causes = outcome->total.causes;
  for (int kind = ERROR_CONNECT; kind <= ERROR_WRITE; kind++)
    if (errors[kind])
      add(outcome, "%s errors: %" PRIu64 " (first: %s)", SOCKET_ERRORS[kind], errors[kind],
          describe(causes[kind], options));
  if (errors[ERROR_TIMEOUT])
    add(outcome, "requests not answered within the timeout of %s: %" PRIu64,
        units_time(options->timeout).text, errors[ERROR_TIMEOUT]);
  if (errors[ERROR_STATUS])
    add(outcome, "responses with an unexpected status: %" PRIu64 " (first: %d)",
        errors[ERROR_STATUS], causes[ERROR_STATUS]);
  if (errors[ERROR_BODY])
    add(outcome, "responses with an unexpected body: %" PRIu64 "%s", errors[ERROR_BODY],
        body_hint(options));
}

void outcome_find_problems(struct outcome *outcome, const struct options *options) {
  add_errors(outcome, options);
  outcome->error_problems = outcome->problem_count;
  if (*outcome->total.flow_failure)
    add(outcome, "%s", outcome->total.flow_failure);
  if (!outcome->total.in_time)
    add(outcome, "no request was answered in the measured time");
  int64_t lag = histogram_percentile(&outcome->total.lag, 99);
  if (lag > options->max_lag)
    add(outcome,
        "the generator fell behind its own schedule (p99 lag %s): lower -R, or give it "
        "more threads and CPUs",
        units_time(lag).text);
  if (options->start_at && outcome->started_at - options->start_at > LATEST_START)
    add(outcome, "the load began %s after --start-at: choose a later time",
        units_time(outcome->started_at - options->start_at).text);
  if (outcome->interrupted)
    add(outcome, "the run was interrupted");
}
