// Orders each slice of a round from the clients, and records what the server's host does meanwhile.
// lib/measure/recording.ts reads the recording.
#include <stdlib.h>
#include <string.h>

#include "common/arguments.h"
#include "common/clock.h"
#include "common/fail.h"
#include "record/clients.h"
#include "record/groups.h"
#include "record/jit.h"

static const char HELP[] =
    "Usage: tunelab-record PORT CLIENTS STEP_MS RECORDING\n"
    "Waits for the clients, which must know $TUNELAB_TOKEN. Then answers each line with 'done':\n"
    "  watch FILE   read the groups of processes in this file from now on\n"
    "  slice TEXT   send the text to each client, and take a reading each step until all answer\n"
    "In a warm-up slice, a JIT's threads go first, also on the CPUs in $TUNELAB_SPARE_CPUS.";

static FILE *recording;

static double seconds_now(void) {
  return (double)clock_now() / SECOND;
}

// The lines that hold `wanted`, in the format of `counters_sample` in userdata/trial/counters.sh.
static void copy_lines(const char *path, const char *wanted, const char *prefix, int longest) {
  static char *line;
  static size_t capacity;
  FILE *file = fopen(path, "r");
  if (!file)
    fail_errno("cannot read %s", path);
  while (getline(&line, &capacity, file) > 0) {
    line[strcspn(line, "\n")] = '\0';
    if (strstr(line, wanted))
      fprintf(recording, "%s%.*s\n", prefix, longest, line);
  }
  fclose(file);
}

static void take_reading(void) {
  fprintf(recording, "at %.6f\n", seconds_now());
  groups_print(recording);
  copy_lines("/proc/stat", "", "", 120);
  copy_lines("/proc/net/dev", ":", "net ", 400);
  copy_lines("/proc/net/snmp", "Tcp:", "", 400);
}

static void run_slice(const char *order, double step) {
  jit_set_warming_up(strncmp(order, "warm-up ", strlen("warm-up ")) == 0);
  clients_order(order);
  for (double due = seconds_now() + step;;) {
    double left = due - seconds_now();
    if (clients_await(left > 0 ? (int)(left * 1000) + 1 : 0, recording))
      return;
    // One at a time, since on a crowded host a reading can take longer than a step.
    if (seconds_now() >= due) {
      take_reading();
      due += step;
    }
  }
}

int main(int argc, char **argv) {
  const char *token = getenv("TUNELAB_TOKEN"), *spare_cpus = getenv("TUNELAB_SPARE_CPUS");
  if (argc == 2 && strcmp(argv[1], "--help") == 0)
    return puts(HELP) < 0;
  if (argc != 5 || !token)
    fail_usage("give four arguments and TUNELAB_TOKEN");
  double step = (double)argument_number("STEP_MS", argv[3], 10, 60000) / 1000;
  if (spare_cpus)
    jit_set_spare_cpus(spare_cpus);
  if (!(recording = fopen(argv[4], "w")))
    fail_errno("cannot write %s", argv[4]);
  clients_accept((int)argument_number("PORT", argv[1], 1, 65535),
                 (int)argument_number("CLIENTS", argv[2], 1, 1024), token);

  for (char line[1024], path[1024]; fgets(line, sizeof line, stdin);) {
    fputs(line, recording);
    if (sscanf(line, "watch %1023[^\n]", path) == 1)
      groups_load(path);
    else if (strncmp(line, "slice ", strlen("slice ")) == 0)
      run_slice(line + strlen("slice "), step);
    else
      fail_usage("it reads lines of 'watch FILE' and 'slice TEXT', not %s", line);
    take_reading();
    if (fputs("end\n", recording) < 0 || fflush(recording) || puts("done") < 0 || fflush(stdout))
      fail_errno("cannot write the recording");
  }
  return 0;
}
