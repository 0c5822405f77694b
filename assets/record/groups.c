#include "record/groups.h"

#include <inttypes.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/fail.h"
#include "record/holdings.h"
#include "record/jit.h"
#include "record/proc.h"

enum {
  MOST_ROOTS = 4096,
  // A thread waits about as long as it runs for each busy program on its CPU. Still longer waits
  // come from many short wake-ups, and do not show a need for more CPU.
  MOST_NEIGHBOURS = 3,
};

// What was last read of a process, or under its negative id of a thread.
struct task {
  int id, reading;
  int64_t ran, waited, reaped;
  bool is_zombie;
  struct holder holder;
};

struct use {
  // `tasks` are the threads and the zombies.
  int processes, tasks;
  // `known` is what the live processes had run at the last reading, and `total` what they have now.
  int64_t known, total, reaped, busiest, compiling;
  struct holder *holders;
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

static void add_process(struct use *use, int pid);

static void add_thread(struct use *use, int pid, int tid) {
  use->tasks++;
  int64_t ran, waited;
  const char *text = proc_read("/proc/%d/task/%d/schedstat", pid, tid);
  if (text && sscanf(text, "%" SCNd64 " %" SCNd64, &ran, &waited) == 2) {
    struct task *thread = task_of(-tid);
    int64_t more = ran - thread->ran, queued = waited - thread->waited;
    int64_t wanted = more + (queued < MOST_NEIGHBOURS * more ? queued : MOST_NEIGHBOURS * more);
    use->busiest = wanted > use->busiest ? wanted : use->busiest;
    const char *name = more > MILLISECOND ? proc_read("/proc/%d/task/%d/comm", pid, tid) : NULL;
    if (name && jit_is_compiler(name)) {
      use->compiling += more;
      jit_lend_cpus(pid, tid);
    }
    *thread = (struct task){.id = -tid, .ran = ran, .waited = waited};
  }
  if (!(text = proc_read("/proc/%d/task/%d/children", pid, tid)) || !*text)
    return;
  char *children = strdup(text), *at = children;
  for (int child; at && (child = (int)strtol(at, &at, 10)) > 0;)
    add_process(use, child);
  free(children);
}

// The CPU clock is exact, and keeps the time of threads that have ended.
static bool read_process(int pid, struct task *now) {
  char state;
  int threads;
  clockid_t clock;
  struct timespec time;
  int64_t user, system;
  const char *text = proc_read("/proc/%d/stat", pid), *fields = text ? strrchr(text, ')') : NULL;
  if (!fields || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time) ||
      sscanf(fields,
             ") %c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %*u %*u %" SCNd64 " %" SCNd64
             " %*d %*d %d",
             &state, &user, &system, &threads) != 4)
    return false;
  // A first thread that has ended shows as a zombie while the others go on.
  now->is_zombie = state == 'Z' && threads <= 1;
  now->ran = time.tv_sec * SECOND + time.tv_nsec;
  now->reaped = (user + system) * SECOND / sysconf(_SC_CLK_TCK);
  return true;
}

static void add_process(struct use *use, int pid) {
  struct task *process = task_of(pid), now = {.id = pid};
  // Otherwise it is a new process, with an id that may have been used before.
  bool is_known = process->reading == reading - 1;
  // A server that never waits for its children has thousands of zombies, which do not change.
  // One that has been waited for since must go, or its time would count again as its parent's.
  if (is_known && process->is_zombie && getpgid(pid) >= 0)
    now = *process;
  else if (process->reading == reading || !read_process(pid, &now))
    return;
  now.reading = reading;
  use->known += is_known ? process->ran + process->reaped : 0;
  use->total += now.ran + now.reaped;
  use->reaped += now.reaped - (is_known ? process->reaped : 0);
  if (now.is_zombie) {
    *process = now;
    use->tasks++;
    return;
  }
  use->processes++;
  now.holder = is_known ? process->holder : (struct holder){0};
  now.holder.pid = pid;
  now.holder.next = use->holders;
  *process = now;
  use->holders = &process->holder;

  DIR *threads = proc_open_folder(pid, "task");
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
  holdings_begin_reading();
  for (int first = 0, next = 0; first < root_count; first = next) {
    struct root *group = &roots[first];
    struct use use = {0};
    for (; next < root_count && strcmp(roots[next].name, group->name) == 0; next++)
      add_process(&use, roots[next].pid);
    struct holdings held = holdings_of(use.holders);
    // A server's shared memory may be its heap, as with ZGC. A database's is a cache of fixed size,
    // which fills slowly.
    int64_t memory =
        held.private_bytes + (strstr(group->name, "/service:") ? 0 : held.shared_bytes);
    fprintf(out, "group %s %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %d %d\n", group->name,
            use.processes, time_since(&use, group->total), use.busiest, memory, use.compiling,
            held.files, use.tasks);
    group->total = use.total;
  }
}
