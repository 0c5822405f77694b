#include "record/holdings.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/clock.h"
#include "record/proc.h"

enum {
  // So slow counts take at most half a percent of a CPU.
  REST_FOR_EACH_SLOW_NANOSECOND = 200,
  // With less than this outside the largest process, there is little to count twice.
  LEAST_DUPLICATED_BYTES = 1 << 20,
  // Of each process. Later descriptors are mostly connections.
  MOST_FILES_NAMED = 128,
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

// By its name, since asking a file on a network drive for its size could block.
static bool is_memory_file(int folder, const char *descriptor) {
  char name[16] = "";
  return readlinkat(folder, descriptor, name, sizeof name - 1) > 0 &&
         (strncmp(name, "/memfd:", 7) == 0 || strncmp(name, "/dev/shm/", 9) == 0);
}

// With its closed files. Only in a sandbox or a container is all of it the process's own.
static int64_t private_shm_bytes(int pid) {
  char path[64];
  struct stat own, hosts;
  struct statvfs usage;
  snprintf(path, sizeof path, "/proc/%d/root/dev/shm", pid);
  if (stat(path, &own) || stat("/dev/shm", &hosts) || own.st_dev == hosts.st_dev ||
      statvfs(path, &usage))
    return 0;
  return (int64_t)((usage.f_blocks - usage.f_bfree) * usage.f_frsize);
}

static void count_files(struct holder *holder) {
  holder->files = 0;
  holder->in_memory_files = 0;
  DIR *files = proc_open_folder(holder->pid, "fd");
  if (!files)
    return;
  ino_t counted[MOST_FILES_NAMED];
  int known = 0;
  for (struct dirent *entry; (entry = readdir(files));) {
    struct stat file;
    if (entry->d_name[0] == '.' || ++holder->files > MOST_FILES_NAMED ||
        !is_memory_file(dirfd(files), entry->d_name) ||
        fstatat(dirfd(files), entry->d_name, &file, 0))
      continue;
    // One file can be open several times.
    int at = 0;
    while (at < known && counted[at] != file.st_ino)
      at++;
    if (at == known) {
      counted[known++] = file.st_ino;
      holder->in_memory_files += 512 * (int64_t)file.st_blocks;
    }
  }
  closedir(files);
}

// A file that is never unmapped takes no memory, but a process can have only so many mappings.
static int mapped_files(int pid) {
  int count = 0;
  DIR *mappings = proc_open_folder(pid, "map_files");
  if (!mappings)
    return 0;
  for (struct dirent *entry; (entry = readdir(mappings));)
    count += entry->d_name[0] != '.';
  closedir(mappings);
  return count;
}

static void count_slowly(struct holder *first, bool may_duplicate) {
  int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);
  for (struct holder *each = first; each; each = each->next) {
    count_files(each);
    each->files += mapped_files(each->pid);
    each->in_memory_files = later(each->in_memory_files, private_shm_bytes(each->pid));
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
    if (each->in_memory_files > held.shared_bytes)
      held.shared_bytes = each->in_memory_files;
    held.private_bytes +=
        each->anonymous > each->duplicated ? each->anonymous - each->duplicated : 0;
  }
  return held;
}
