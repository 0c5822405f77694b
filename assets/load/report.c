// The report in twrk's layout, so that whatever reads twrk's reads this.
#include <inttypes.h>
#include <stdio.h>

#include "common/clock.h"
#include "load/engine.h"
#include "load/outcome.h"
#include "load/units.h"

static void print_heading(const struct options *options) {
  if (options->duration % SECOND)
    printf("Running %gs test @ %s\n", (double)options->duration / SECOND, options->target.url);
  else
    printf("Running %" PRId64 "s test @ %s\n", options->duration / SECOND, options->target.url);
  printf("  %d threads and %d connections\n", options->threads, options->connections);
}

static void print_statistics(const char *name, const struct histogram *histogram,
                             struct quantity (*format)(double)) {
  printf("    %-8s%10s%10s%10s%10s%9.2f%%\n", name, format(histogram_mean(histogram)).text,
         format(histogram_deviation(histogram)).text, format(histogram->max).text,
         format(histogram->min).text, histogram_percent_within_deviation(histogram));
}

static void print_percentiles(const struct histogram *latency) {
  static const double PERCENTS[] = {50, 90, 99, 99.99};
  puts("  Latency Distribution");
  for (size_t index = 0; index < sizeof PERCENTS / sizeof *PERCENTS; index++)
    printf("%7.2f%%%10s\n", PERCENTS[index],
           units_time(histogram_percentile(latency, PERCENTS[index])).text);
}

static void print_tail(const char *name, const struct histogram *histogram) {
  printf("    %s: p50 %s, p99 %s, max %s\n", name,
         units_time(histogram_percentile(histogram, 50)).text,
         units_time(histogram_percentile(histogram, 99)).text, units_time(histogram->max).text);
}

static void print_open_loop(const struct tally *total, const struct options *options) {
  printf("  Open loop at %.2f requests/sec, timed from when each was due\n", options->rate);
  print_tail("Timed from sending", &total->service_latency);
  print_tail("Generator's own lag", &total->lag);
  if (total->unsent)
    printf("    Never sent, for want of a free connection: %" PRIu64 "\n", total->unsent);
}

static void print_errors(const struct tally *total) {
  const uint64_t *errors = total->all.errors;
  if (errors[ERROR_CONNECT] || errors[ERROR_READ] || errors[ERROR_WRITE] || errors[ERROR_TIMEOUT])
    printf("  Socket errors: connect %" PRIu64 ", read %" PRIu64 ", write %" PRIu64
           ", timeout %" PRIu64 "\n",
           errors[ERROR_CONNECT], errors[ERROR_READ], errors[ERROR_WRITE], errors[ERROR_TIMEOUT]);
  if (errors[ERROR_STATUS])
    printf("  Non-2xx or 3xx responses: %" PRIu64 "\n", errors[ERROR_STATUS]);
  if (errors[ERROR_BODY])
    printf("  Unexpected bodies: %" PRIu64 "\n", errors[ERROR_BODY]);
  if (total->resent)
    printf("  Sent again after the server closed: %" PRIu64 "\n", total->resent);
}

void outcome_print_report(const struct outcome *outcome, const struct options *options) {
  const struct tally *total = &outcome->total;
  print_heading(options);
  printf("  Thread Stats%8s%10s%10s%10s%12s\n", "Avg", "Stdev", "Max", "Min", "+/- Stdev");
  print_statistics("Latency", &total->all.latency, units_time);
  print_statistics("Req/Sec", &outcome->thread_rates, units_count);
  if (options->print_percentiles)
    print_percentiles(&total->all.latency);
  if (options->rate)
    print_open_loop(total, options);
  printf("  %" PRIu64 " requests in %s, %s read\n", total->all.requests,
         units_time(total->duration).text, units_bytes(total->bytes).text);
  printf("  Engine: %s\n", options->engine->name);
  print_errors(total);
  for (int index = outcome->error_problems; index < outcome->problem_count; index++)
    printf("  Invalid: %s\n", outcome->problems[index]);
  printf("Requests/sec: %9.2f\n", tally_rate(total, &total->all));
  printf("Transfer/sec: %10s\n", units_bytes(tally_per_second(total, total->bytes)).text);
}
