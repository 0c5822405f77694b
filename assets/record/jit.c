#include "record/jit.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/arguments.h"
#include "common/fail.h"
#include "record/proc.h"

// Ten steps of niceness weigh as much as nine of the threads that answer requests.
enum { MOST_BORROWERS = 256, LENT_NICENESS = 10 };

static cpu_set_t spare;
static bool is_warming_up;
static struct borrower {
  int pid, niceness;
  cpu_set_t own, widened;
} borrowers[MOST_BORROWERS];
static int borrower_count;

// By the names that HotSpot, Graal, OpenJ9 and .NET give those threads.
bool jit_is_compiler(const char *thread_name) {
  static const char *const names[] = {"C1 Compiler", "C2 Compiler", "JVMCI", "JIT Compilat",
                                      ".NET Tiered"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strncmp(thread_name, names[i], strlen(names[i])) == 0)
      return true;
  return false;
}

void jit_set_spare_cpus(const char *list) {
  char *copy = strdup(list);
  for (char *cpu = strtok(copy, ","); cpu; cpu = strtok(NULL, ","))
    CPU_SET((size_t)argument_number("TUNELAB_SPARE_CPUS", cpu, 0, CPU_SETSIZE - 1), &spare);
  free(copy);
}

static struct borrower *borrower_of(int pid) {
  for (int i = 0; i < borrower_count; i++)
    if (borrowers[i].pid == pid)
      return &borrowers[i];
  struct borrower *added = &borrowers[borrower_count];
  if (borrower_count == MOST_BORROWERS || sched_getaffinity(pid, sizeof added->own, &added->own))
    return NULL;
  added->pid = pid;
  added->niceness = getpriority(PRIO_PROCESS, (id_t)pid);
  CPU_OR(&added->widened, &added->own, &spare);
  borrower_count++;
  return added;
}

// A thread that cannot be moved, or may not go first, only warms up more slowly.
void jit_lend_cpus(int pid, int tid) {
  const struct borrower *borrower = is_warming_up ? borrower_of(pid) : NULL;
  if (!borrower)
    return;
  if (CPU_COUNT(&spare))
    sched_setaffinity(tid, sizeof borrower->widened, &borrower->widened);
  setpriority(PRIO_PROCESS, (id_t)tid, borrower->niceness - LENT_NICENESS);
}

// Of all its threads, since a compiler thread may have started others.
static void take_back(const struct borrower *borrower) {
  DIR *threads = proc_open_folder(borrower->pid, "task");
  if (!threads)
    return;
  for (struct dirent *entry; (entry = readdir(threads));) {
    cpu_set_t now, borrowed;
    int tid = atoi(entry->d_name);
    if (tid <= 0 || sched_getaffinity(tid, sizeof now, &now))
      continue;
    CPU_AND(&borrowed, &now, &spare);
    if (CPU_COUNT(&borrowed) && sched_setaffinity(tid, sizeof borrower->own, &borrower->own) &&
        errno != ESRCH)
      fail_errno("cannot move thread %d back to the server's CPUs", tid);
    if (getpriority(PRIO_PROCESS, (id_t)tid) == borrower->niceness - LENT_NICENESS &&
        setpriority(PRIO_PROCESS, (id_t)tid, borrower->niceness) && errno != ESRCH)
      fail_errno("cannot give thread %d its niceness back", tid);
  }
  closedir(threads);
}

void jit_set_warming_up(bool is_now) {
  is_warming_up = is_now;
  while (!is_now && borrower_count > 0)
    take_back(&borrowers[--borrower_count]);
}
