// The run as a Measurement (lib/measure/measurement.ts).
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"
#include "load/engine.h"
#include "load/outcome.h"

static void print_string(const char *text) {
  putchar('"');
  for (; *text; text++)
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
      printf("\\u%04x", *text);
    else
      putchar(*text);
  putchar('"');
}

static void print_latencies(const char *key, const struct histogram *histogram) {
  const struct {
    const char *key;
    double value;
  } fields[] = {
      {"mean", histogram_mean(histogram)},
      {"max", histogram->max},
      {"p50", histogram_percentile(histogram, 50)},
      {"p90", histogram_percentile(histogram, 90)},
      {"p99", histogram_percentile(histogram, 99)},
      {"p99.99", histogram_percentile(histogram, 99.99)},
  };
  printf(",\"%s\":", key);
  for (size_t index = 0; index < sizeof fields / sizeof *fields; index++) {
    printf("%c\"%s\":", index ? ',' : '{', fields[index].key);
    if (histogram->total)
      printf("%.3f", fields[index].value / MICROSECOND);
    else
      fputs("null", stdout);
  }
  putchar('}');
}

static void print_histogram(const char *key, const struct histogram *histogram) {
  char *encoded = histogram_encode(histogram);
  printf(",\"%s\":\"%s\"", key, encoded);
  free(encoded);
}

static void print_statuses(const char *key, const uint64_t *counts) {
  printf(",\"%s\":{", key);
  for (int status = 0, listed = 0; status < STATUS_LIMIT; status++)
    if (counts[status])
      printf("%s\"%d\":%" PRIu64, listed++ ? "," : "", status, counts[status]);
  putchar('}');
}

static void print_bodies(const struct counts *counts) {
  fputs(",\"bodies\":[", stdout);
  for (int kind = 0, listed = 0; kind < BODY_KINDS; kind++)
    for (int size = 0; size < BODY_SIZE_CLASSES; size++)
      if (counts->bodies[kind][size].count)
        printf("%s{\"kind\":\"%s\",\"underBytes\":%" PRIu64 ",\"count\":%" PRIu64 "%s}",
               listed++ ? "," : "", BODY_KIND_NAMES[kind], counts->bodies[kind][size].longest + 1,
               counts->bodies[kind][size].count,
               kind >= BODY_INDENTED_OBJECT ? ",\"indented\":true" : "");
  putchar(']');
}

static void print_timing(const struct histogram *latency, int64_t streaming) {
  print_latencies("latencyUs", latency);
  if (latency->total)
    printf(",\"firstByteUs\":%.3f",
           (histogram_mean(latency) - (double)streaming / (double)latency->total) / MICROSECOND);
  print_histogram("histogram", latency);
}

static void print_single(const struct counts *counts) {
  printf(",\"single\":{\"requests\":%" PRIu64, counts->single_latency.total);
  print_timing(&counts->single_latency, counts->single_streaming);
  putchar('}');
}

static void print_counts(const struct tally *total, const struct counts *counts) {
  static const char *const KINDS[] = {"connect", "read", "write", "timeout", "status", "body"};
  printf(",\"requests\":%" PRIu64 ",\"requestsPerSecond\":%.3f", counts->requests,
         tally_rate(total, counts));
  print_timing(&counts->latency, counts->streaming);
  fputs(",\"errors\":", stdout);
  for (int kind = 0; kind < ERROR_KINDS; kind++)
    printf("%c\"%s\":%" PRIu64, kind ? ',' : '{', KINDS[kind], counts->errors[kind]);
  putchar('}');
  print_statuses("statuses", counts->statuses);
  print_statuses("unexpectedStatuses", counts->unexpected_statuses);
  print_bodies(counts);
  if (counts->single_latency.total)
    print_single(counts);
}

static void print_untimed(const int64_t *slowest) {
  for (int place = 0; place < SLOWEST_KEPT && slowest[place]; place++)
    printf("%s%" PRId64, place ? "," : ",\"untimedSlowestUs\":[", slowest[place] / MICROSECOND);
  if (*slowest)
    putchar(']');
}

static void print_routes(const struct tally *total, const struct options *options) {
  fputs(",\"routes\":[", stdout);
  for (int route = 0, listed = 0; route < options->request_count; route++) {
    const struct request *request = &options->requests[route];
    if (!request->weight)
      continue;
    fputs(listed++ ? ",{\"name\":" : "{\"name\":", stdout);
    print_string(request->name);
    if (request->expected_status)
      printf(",\"expectedStatus\":%d", request->expected_status);
    print_counts(total, &total->routes[route]);
    print_untimed(total->routes[route].untimed_slowest);
    putchar('}');
  }
  putchar(']');
}

static void print_verdict(const struct outcome *outcome) {
  printf(",\"valid\":%s,\"problems\":[", outcome->problem_count ? "false" : "true");
  for (int index = 0; index < outcome->problem_count; index++) {
    fputs(index ? "," : "", stdout);
    print_string(outcome->problems[index]);
  }
  putchar(']');
  if (*outcome->total.flow_failure) {
    fputs(",\"flowFailure\":", stdout);
    print_string(outcome->total.flow_failure);
  }
}

static void print_totals(const struct tally *total) {
  printf(",\"durationSeconds\":%.9g,\"cpuSeconds\":%.6f,\"warmupRequests\":%" PRIu64,
         (double)total->duration / SECOND, (double)total->cpu / SECOND,
         total->responses - total->all.requests);
  printf(",\"bytesRead\":%" PRIu64 ",\"reconnects\":%" PRIu64 ",\"resent\":%" PRIu64, total->bytes,
         total->reconnects, total->resent);
  fputs(",\"series\":[", stdout);
  for (int second = 0; second < tally_whole_seconds(total); second++)
    printf("%s%" PRIu64, second ? "," : "", total->series[second]);
  putchar(']');
}

static void print_open_loop(const struct tally *total, const struct options *options) {
  printf(",\"openLoop\":{\"offeredRate\":%.12g,\"unsent\":%" PRIu64, options->rate, total->unsent);
  print_latencies("lagUs", &total->lag);
  print_latencies("serviceLatencyUs", &total->service_latency);
  print_histogram("lagHistogram", &total->lag);
  print_histogram("serviceHistogram", &total->service_latency);
  putchar('}');
}

void outcome_print_json(const struct outcome *outcome, const struct options *options) {
  const struct tally *total = &outcome->total;
  fputs("{\"tool\":\"tunelab-load\",\"url\":", stdout);
  print_string(options->target.url);
  printf(",\"engine\":\"%s\",\"threads\":%d,\"connections\":%d", options->engine->name,
         options->threads, options->connections);
  printf(",\"startedAt\":%.6f", (double)outcome->started_at / SECOND);
  if (options->turns)
    printf(",\"turns\":%d", outcome->turns);
  print_verdict(outcome);
  print_totals(total);
  print_counts(total, &total->all);
  if (options->rate)
    print_open_loop(total, options);
  if (options->request_count > 1)
    print_routes(total, options);
  puts("}");
}
