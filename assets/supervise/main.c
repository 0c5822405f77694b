// Runs a server or a service so that none of its processes can get away, and caps its log.
//
// As a subreaper, it becomes the parent of whatever daemonizes, so its process tree is always the
// whole server: to count, and to end.
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/fail.h"

#define LOG_BYTES_KEPT (4 << 20)
#define GRACE_MS 100
#define POLL_MS 2
#define NOBODY 65534

static const char HELP[] =
    "Usage: tunelab-supervise [--not-root] COMMAND...\n"
    "Runs until the command fails, or until it and all that it started have ended.\n"
    "If the output is a file, only its last 4 MiB are kept.\n"
    "SIGTERM ends every process, by force after 0.1 s. SIGUSR1 ends them at once.\n"
    "\n"
    "  --not-root  the command sees itself as nobody, and keeps the use of our files";

static pid_t command;
static int command_status;

static void write_file(const char *path, const char *text) {
  int file = open(path, O_WRONLY);
  if (file < 0 || write(file, text, strlen(text)) < 0)
    fail_errno("cannot write %s", path);
  close(file);
}

// An unprivileged lab has one user id, so there is no other to switch to. A user namespace gives
// that id another number. The IPC namespace frees the shared memory of a process that was killed.
static void become_nobody(void) {
  char user[32], group[32];
  snprintf(user, sizeof user, "%d %u 1", NOBODY, geteuid());
  snprintf(group, sizeof group, "%d %u 1", NOBODY, getegid());
  if (unshare(CLONE_NEWUSER | CLONE_NEWIPC) < 0)
    fail_errno("cannot make a user namespace (see the sysctl user.max_user_namespaces)");
  write_file("/proc/self/setgroups", "deny");
  write_file("/proc/self/uid_map", user);
  write_file("/proc/self/gid_map", group);
}

// Collects the processes that have ended. False when none is left.
static bool reap(void) {
  int status;
  pid_t ended;
  while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
    if (ended != command)
      continue;
    command_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    command = 0;
  }
  return ended == 0;
}

static void signal_children(int number) {
  FILE *children = fopen("/proc/thread-self/children", "r");
  if (!children)
    fail_errno("cannot list its children");
  for (int child; fscanf(children, "%d", &child) == 1;)
    kill(child, number);
  fclose(children);
}

// Each child that ends leaves its own children to us, so this goes on until none is left.
static void end_all(int grace_ms) {
  if (grace_ms > 0)
    signal_children(SIGTERM);
  for (int waited = 0; reap(); waited += POLL_MS) {
    if (waited >= grace_ms)
      signal_children(SIGKILL);
    usleep(POLL_MS * 1000);
  }
}

// Frees the start of the file in place. A pipe would change what logging costs the server.
static void cap_log(void) {
  static off_t freed;
  struct stat log;
  if (fstat(STDOUT_FILENO, &log) < 0 || !S_ISREG(log.st_mode) ||
      log.st_size - freed < 2 * LOG_BYTES_KEPT)
    return;
  freed = log.st_size - LOG_BYTES_KEPT;
  if (fallocate(STDOUT_FILENO, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, freed) < 0 &&
      ftruncate(STDOUT_FILENO, 0) < 0)
    perror("tunelab-supervise: cannot cap the log");
}

static void start(char **words, bool not_root, const sigset_t *mask) {
  command = fork();
  if (command < 0)
    fail_errno("cannot fork");
  if (command > 0)
    return;
  sigprocmask(SIG_SETMASK, mask, NULL);
  if (not_root)
    become_nobody();
  execvp(words[0], words);
  fail_errno("cannot run %s", words[0]);
}

int main(int argc, char **argv) {
  bool not_root = argc > 1 && strcmp(argv[1], "--not-root") == 0;
  char **words = argv + 1 + not_root;
  if (!words[0])
    fail_usage("name a command to run");
  if (strcmp(words[0], "--help") == 0)
    return puts(HELP) < 0;

  sigset_t awaited, original;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGUSR1);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0)
    fail_errno("cannot become a subreaper");
  start(words, not_root, &original);

  int received = 0;
  while (reap() && command_status == 0 && received != SIGTERM && received != SIGUSR1) {
    received = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_sec = 1});
    cap_log();
  }
  end_all(received == SIGUSR1 ? 0 : GRACE_MS);
  return command_status;
}
