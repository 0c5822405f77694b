// tunelab-load: an HTTP load generator. See docs/load.md.
#include <signal.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/descriptors.h"
#include "common/fail.h"
#include "load/threads.h"
#include "load/tls.h"
#include "load/turns.h"

// Standard streams and name resolution, and each thread's engine.
enum { SPARE_DESCRIPTORS = 16, DESCRIPTORS_PER_THREAD = 2 };

static struct options options;
static struct outcome outcome;

static void interrupt(int signal_number) {
  (void)signal_number;
  threads_interrupt();
}

// The first signal ends the run with a report, and a wait for the next turn. A second one kills.
static void catch_interruptions(void) {
  struct sigaction action = {.sa_handler = interrupt,
                             .sa_flags = SA_RESETHAND | (options.turns ? 0 : SA_RESTART)};
  if (sigaction(SIGINT, &action, NULL) < 0 || sigaction(SIGTERM, &action, NULL) < 0)
    fail_errno("cannot catch signals");
}

static void reserve_descriptors(void) {
  long needed = options.connections + DESCRIPTORS_PER_THREAD * options.threads + SPARE_DESCRIPTORS;
  long limit = descriptors_raise_limit();
  if (needed > limit)
    fail("-c %d needs %ld open files, and the hard limit is %ld: raise it (ulimit -Hn) or lower -c",
         options.connections, needed, limit);
}

static void run(void) {
  bool connected = threads_start(&options);
  // The millisecond lets every thread wake before its first request is due.
  int64_t unix_now = clock_read(CLOCK_REALTIME);
  outcome.started_at = later(unix_now + MILLISECOND, options.start_at);
  if (connected && options.turns)
    outcome.turns = turns_serve(&options);
  else if (connected)
    threads_take_turn(clock_now() + (outcome.started_at - unix_now), options.warmup,
                      options.duration);
  threads_finish(&outcome);
}

int main(int argc, char **argv) {
  options_parse(&options, argc, argv);
  if (options.target.secure)
    TLS.prepare(&options);
  reserve_descriptors();
  target_resolve(&options.target);
  catch_interruptions();
  run();

  outcome_find_problems(&outcome, &options);
  (options.json ? outcome_print_json : outcome_print_report)(&outcome, &options);
  if (fflush(stdout) != 0 || ferror(stdout))
    fail_errno("cannot write the result");
  for (int index = 0; index < outcome.problem_count; index++)
    fprintf(stderr, "tunelab-load: %s\n", outcome.problems[index]);
  return outcome.problem_count ? 1 : 0;
}
