#include "load/turns.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/fail.h"
#include "load/threads.h"
#include "load/units.h"

static void flush_answer(void) {
  if (fflush(stdout) != 0)
    fail_errno("cannot answer on standard output");
}

static void take_turn(int64_t warmup, int64_t duration, bool is_single) {
  struct progress before = threads_progress();
  int64_t cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID), begin = clock_now();
  if (is_single)
    threads_take_single_turn(begin, warmup);
  else
    threads_take_turn(begin, warmup, duration);
  int64_t elapsed = clock_now() - begin;
  cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu;
  struct progress after = threads_progress();
  printf("paused %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64,
         after.responses - before.responses, after.in_time - before.in_time, elapsed / MICROSECOND,
         cpu / MICROSECOND, after.slowest / MICROSECOND, after.errors - before.errors);
  struct step step;
  for (int index = 0; threads_step(index, &step); index++)
    printf(" %" PRIu64 ":%" PRId64 ":%" PRId64, step.responses, step.slowest / MICROSECOND,
           step.silence / MICROSECOND);
  putchar('\n');
  flush_answer();
}

int turns_serve(const struct options *options) {
  puts("ready");
  flush_answer();
  int measured_turns = 0;
  char line[128], warmup[32], measured[32], extra;
  while (!threads_were_interrupted() && fgets(line, sizeof line, stdin)) {
    line[strcspn(line, "\r\n")] = '\0';
    if (strcmp(line, "end") == 0)
      break;
    if (strcmp(line, "check") == 0) {
      threads_check_all();
    } else if (!options->rate && sscanf(line, "single %31s %c", measured, &extra) == 1) {
      take_turn(units_parse_time("a turn", measured, 0, HOUR), 0, true);
    } else if (sscanf(line, "turn %31s %31s %c", warmup, measured, &extra) == 2) {
      int64_t duration = units_parse_time("a turn", measured, 0, HOUR);
      take_turn(units_parse_time("a turn's warm-up", warmup, 0, HOUR), duration, false);
      measured_turns += duration > 0;
    } else {
      fail_usage("--turns reads lines like 'turn 5ms 45ms' or 'end', not '%s'", line);
    }
  }
  return measured_turns;
}
