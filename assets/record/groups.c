#include "record/groups.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/fail.h"
#include "record/jit.h"

enum {
  MOST_ROOTS = 4096,
  // A thread waits about as long as it runs for each busy program on its CPU. Still longer waits
  // come from many short wake-ups, and do not show a need for more CPU.
  MOST_NEIGHBOURS = 3,
};
#define SECOND INT64_C(1000000000)
#define MILLISECOND (SECOND / 1000)

// What was last read of a process, or under its negative id of a thread.
struct task {
  int id, reading;
  int64_t ran, waited, reaped;
};

struct use {
  int processes;
  // `known` is what the live processes had run at the last reading, and `total` what they have now.
  int64_t known, total, reaped, busiest, memory, shared_memory, compiling;
};

static struct root {
  char name[128];
  int pid;
  // Of the first root of a group: the group's `total` at the last reading.
  int64_t total;
} roots[MOST_ROOTS];
static int root_count, reading;
static void *tasks;

static int compare_ids(const void *a, const void *b) {
  return ((const struct task *)a)->id - ((const struct task *)b)->id;
}

static struct task *task_of(int id) {
  struct task **found = tfind(&(struct task){.id = id}, &tasks, compare_ids);
  if (found)
    return *found;
  struct task *task = allocate(1, sizeof *task);
  task->id = id;
  if (!tsearch(task, &tasks, compare_ids))
    fail("out of memory");
  return task;
}

// NULL when the process or thread has just ended. The text lasts until the next call.
__attribute__((format(printf, 1, 2))) static const char *read_proc(const char *format, ...) {
  static char text[1 << 16];
  char path[96];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
  int file = open(path, O_RDONLY);
  if (file < 0)
    return NULL;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length < 0 ? 0 : length] = '\0';
  return length < 0 ? NULL : text;
}

static void add_process(struct use *use, int pid);

static void add_thread(struct use *use, int pid, int tid) {
  int64_t ran, waited;
  const char *text = read_proc("/proc/%d/task/%d/schedstat", pid, tid);
  if (text && sscanf(text, "%" SCNd64 " %" SCNd64, &ran, &waited) == 2) {
    struct task *thread = task_of(-tid);
    int64_t more = ran - thread->ran, queued = waited - thread->waited;
    int64_t wanted = more + (queued < MOST_NEIGHBOURS * more ? queued : MOST_NEIGHBOURS * more);
    use->busiest = wanted > use->busiest ? wanted : use->busiest;
    const char *name = more > MILLISECOND ? read_proc("/proc/%d/task/%d/comm", pid, tid) : NULL;
    if (name && jit_is_compiler(name)) {
      use->compiling += more;
      jit_lend_cpus(pid, tid);
    }
    *thread = (struct task){.id = -tid, .ran = ran, .waited = waited};
  }
  if (!(text = read_proc("/proc/%d/task/%d/children", pid, tid)) || !*text)
    return;
  char *children = strdup(text), *at = children;
  for (int child; at && (child = (int)strtol(at, &at, 10)) > 0;)
    add_process(use, child);
  free(children);
}

// The CPU clock is exact, and keeps the time of threads that have ended.
static bool read_process(int pid, struct task *now, char *state) {
  clockid_t clock;
  struct timespec time;
  int64_t user, system;
  const char *text = read_proc("/proc/%d/stat", pid), *fields = text ? strrchr(text, ')') : NULL;
  if (!fields || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time) ||
      sscanf(fields, ") %c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %*u %*u %" SCNd64 " %" SCNd64,
             state, &user, &system) != 3)
    return false;
  now->ran = time.tv_sec * SECOND + time.tv_nsec;
  now->reaped = (user + system) * SECOND / sysconf(_SC_CLK_TCK);
  return true;
}

// Processes of one group mostly map the same shared memory, so the most that one has counts.
static void add_memory(struct use *use, int pid) {
  int64_t own, shared;
  const char *text = read_proc("/proc/%d/status", pid);
  const char *lines = text ? strstr(text, "\nRssAnon:") : NULL;
  if (!lines || sscanf(lines, " RssAnon: %" SCNd64 " kB RssFile: %*d kB RssShmem: %" SCNd64, &own,
                       &shared) != 2)
    return;
  use->memory += 1024 * own;
  use->shared_memory = 1024 * shared > use->shared_memory ? 1024 * shared : use->shared_memory;
}

static void add_process(struct use *use, int pid) {
  char state, path[64];
  struct task *process = task_of(pid), now = {.id = pid, .reading = reading};
  if (process->reading == reading || !read_process(pid, &now, &state))
    return;
  // Otherwise it is a new process, with an id that may have been used before.
  bool is_known = process->reading == reading - 1;
  use->known += is_known ? process->ran + process->reaped : 0;
  use->total += now.ran + now.reaped;
  use->reaped += now.reaped - (is_known ? process->reaped : 0);
  use->processes += state != 'Z';
  *process = now;

  add_memory(use, pid);

  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *threads = opendir(path);
  if (!threads)
    return;
  for (struct dirent *entry; (entry = readdir(threads));)
    if (atoi(entry->d_name) > 0)
      add_thread(use, pid, atoi(entry->d_name));
  closedir(threads);
}

void groups_load(const char *path) {
  FILE *list = fopen(path, "r");
  if (!list)
    fail_errno("cannot read %s", path);
  for (root_count = 0; root_count < MOST_ROOTS; root_count++) {
    struct root *root = &roots[root_count];
    if (fscanf(list, "%127s %d", root->name, &root->pid) != 2)
      break;
  }
  fclose(list);
}

// A process that has ended passes its time to the parent that waits for it, and so a part that was
// already counted. One whose parent does not wait takes its time along.
static int64_t time_since(const struct use *use, int64_t last_total) {
  int64_t of_ended = last_total - use->known;
  return use->total - use->known - (of_ended < use->reaped ? of_ended : use->reaped);
}

void groups_print(FILE *out) {
  reading++;
  for (int first = 0, next = 0; first < root_count; first = next) {
    struct root *group = &roots[first];
    struct use use = {0};
    for (; next < root_count && strcmp(roots[next].name, group->name) == 0; next++)
      add_process(&use, roots[next].pid);
    // A server's may be its heap, as with ZGC. A database's is a cache of fixed size, which fills
    // slowly.
    use.memory += strstr(group->name, "/service:") ? 0 : use.shared_memory;
    fprintf(out, "group %s %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", group->name,
            use.processes, time_since(&use, group->total), use.busiest, use.memory, use.compiling);
    group->total = use.total;
  }
}
