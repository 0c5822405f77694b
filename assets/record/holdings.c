#include "record/holdings.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "record/proc.h"

enum {
  // So slow counts take at most half a percent of a CPU.
  REST_FOR_EACH_SLOW_NANOSECOND = 200,
  // With less than this outside the largest process, there is little to count twice.
  LEAST_DUPLICATED_BYTES = 1 << 20,
};

static int64_t slow_count_due;
static bool is_slow_reading;

void holdings_begin_reading(void) {
  int64_t now = clock_now();
  is_slow_reading = now >= slow_count_due;
  if (is_slow_reading)
    slow_count_due = now;
}

// Zero for a process that has ended.
static int64_t bytes_after(const char *label, const char *text) {
  const char *line = text ? strstr(text, label) : NULL;
  return line ? 1024 * strtoll(line + strlen(label), NULL, 10) : 0;
}

static int64_t duplicated_bytes(int pid) {
  const char *text = proc_read("/proc/%d/smaps_rollup", pid);
  int64_t fair_share = bytes_after("\nPss_Anon:", text);
  return fair_share ? bytes_after("\nAnonymous:", text) - fair_share : 0;
}

static int open_files(int pid) {
  int count = 0;
  DIR *files = proc_open_folder(pid, "fd");
  if (!files)
    return 0;
  for (struct dirent *entry; (entry = readdir(files));)
    count += entry->d_name[0] != '.';
  closedir(files);
  return count;
}

static void count_slowly(struct holder *first, bool may_duplicate) {
  int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);
  for (struct holder *each = first; each; each = each->next) {
    each->files = open_files(each->pid);
    each->duplicated = may_duplicate ? duplicated_bytes(each->pid) : 0;
  }
  slow_count_due += REST_FOR_EACH_SLOW_NANOSECOND * (clock_read(CLOCK_THREAD_CPUTIME_ID) - began);
}

struct holdings holdings_of(struct holder *first) {
  struct holdings held = {0};
  int64_t total = 0, largest = 0;
  for (struct holder *each = first; each; each = each->next) {
    const char *text = proc_read("/proc/%d/status", each->pid);
    each->anonymous = bytes_after("\nRssAnon:", text);
    total += each->anonymous;
    largest = each->anonymous > largest ? each->anonymous : largest;
    // Processes of one group mostly map the same shared memory, so the most that one has counts.
    int64_t shared = bytes_after("\nRssShmem:", text);
    held.shared_bytes = shared > held.shared_bytes ? shared : held.shared_bytes;
  }
  if (is_slow_reading)
    count_slowly(first, total - largest >= LEAST_DUPLICATED_BYTES);
  for (struct holder *each = first; each; each = each->next) {
    held.files += each->files;
    held.private_bytes +=
        each->anonymous > each->duplicated ? each->anonymous - each->duplicated : 0;
  }
  return held;
}
