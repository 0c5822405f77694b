#include "steer/group.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/steering.h"
#include "steer/list.h"
#include "steer/owners.h"
#include "steer/probe.h"

#ifndef SO_DETACH_REUSEPORT_BPF
#define SO_DETACH_REUSEPORT_BPF 68
#endif

#ifndef IPPROTO_MPTCP
#define IPPROTO_MPTCP 262
#endif

static bool same_group(const struct tcp_socket *a, const struct tcp_socket *b) {
  return a->listening && b->listening && a->family == b->family && a->interface == b->interface &&
         IN6_ARE_ADDR_EQUAL(&a->address, &b->address);
}

static void gather(struct group *group, const struct sockets *sockets,
                   const struct tcp_socket *member) {
  char address[INET6_ADDRSTRLEN];
  inet_ntop(member->family, &member->address, address, sizeof address);
  *group = (struct group){.port = sockets->port, .descriptor = -1};
  snprintf(group->name, sizeof group->name, member->family == AF_INET ? "%s:%d" : "[%s]:%d",
           address, sockets->port);
  for (size_t index = 0; index < sockets->count; index++) {
    if (!same_group(member, &sockets->items[index]))
      continue;
    if (group->count == CPU_SETSIZE)
      fail("%s has more than the limit of %d listeners", group->name, CPU_SETSIZE);
    group->listeners[group->count++] = &sockets->items[index];
  }
}

static void borrow_listener(struct group *group) {
  for (int index = 0; index < group->count && group->descriptor < 0; index++)
    if (group->listeners[index]->holder)
      group->descriptor = sockets_borrow(group->listeners[index]);
  if (group->descriptor < 0)
    fail("cannot reach a listener on %s: its process has ended, or only root can see it",
         group->name);
  if (sockets_option(group->descriptor, SOL_SOCKET, SO_PROTOCOL) == IPPROTO_MPTCP)
    fail(
        "%s is an MPTCP listener, which the kernel cannot steer: make the server listen with plain "
        "TCP (Go 1.24 and later need GODEBUG=multipathtcp=0)",
        group->name);
}

struct group *groups_find(const struct sockets *sockets, size_t *count) {
  struct group *groups = NULL, group;
  *count = 0;
  for (size_t index = 0; index < sockets->count; index++) {
    const struct tcp_socket *socket = &sockets->items[index];
    if (!socket->listening)
      continue;
    gather(&group, sockets, socket);
    if (group.listeners[0] != socket)
      continue;
    borrow_listener(&group);
    if (sockets_option(group.descriptor, SOL_SOCKET, SO_REUSEPORT))
      LIST_APPEND(groups, *count, group);
    else
      close(group.descriptor);
  }
  if (!*count)
    fail("port %d has no SO_REUSEPORT group: give each worker a listener of its own (in nginx, "
         "'listen %d reuseport')",
         sockets->port, sockets->port);
  return groups;
}

// NULL if each of the known workers has a CPU to itself; otherwise, why steering cannot work.
static const char *find_obstacle(const struct worker *workers, int count) {
  static char reason[256];
  for (const struct worker *worker = workers; worker < workers + count; worker++) {
    if (worker->pid && !worker->pinned) {
      snprintf(reason, sizeof reason,
               "worker %d is not pinned to one CPU: pin each worker (in nginx, "
               "'worker_cpu_affinity auto'; for others, taskset -p)",
               worker->tid);
      return reason;
    }
    for (const struct worker *other = workers; other < worker; other++)
      if (worker->pid && other->pid && worker->cpu == other->cpu) {
        snprintf(reason, sizeof reason,
                 "workers %d and %d both listen on CPU %d, so one would get no connections: run "
                 "one worker on each CPU",
                 other->tid, worker->tid, worker->cpu);
        return reason;
      }
  }
  return NULL;
}

static bool is_watched(const struct tcp_socket *listener) {
  return listener->evidence == WATCHED;
}

void group_check(const struct group *group) {
  struct worker known[CPU_SETSIZE] = {{0}};
  for (int index = 0; index < group->count; index++) {
    const struct tcp_socket *listener = group->listeners[index];
    if (is_watched(listener) && listener->contested)
      fail("cannot steer %s: several workers accept from one listener; each needs its own",
           group->name);
    if (is_watched(listener))
      known[index] = listener->worker;
  }
  const char *obstacle = find_obstacle(known, group->count);
  if (obstacle)
    fail("cannot steer %s: %s", group->name, obstacle);
}

static bool may_listen(const struct group *group, const struct worker *worker) {
  for (int index = 0; index < group->count; index++)
    if (!is_watched(group->listeners[index]) || group->listeners[index]->worker.tid == worker->tid)
      return true;
  return false;
}

static const char *learn_positions(struct group *group) {
  const char *obstacle = probe_positions(group);
  for (int index = 0; !obstacle && index < group->count; index++)
    if (!may_listen(group, &group->workers[index]))
      obstacle = "the server accepts in one thread and serves in another, which steering cannot "
                 "choose";
  return obstacle ? obstacle : find_obstacle(group->workers, group->count);
}

void group_attach(struct group *group) {
  const char *obstacle = learn_positions(group);
  if (obstacle) {
    group_detach(group);
    fail("cannot steer %s, which is left with no program: %s", group->name, obstacle);
  }
  struct cpu_list cpus = {.count = group->count};
  for (int index = 0; index < group->count; index++)
    cpus.ids[index] = group->workers[index].cpu;
  if (steering_attach(group->descriptor, &cpus) < 0)
    fail_errno("cannot attach the program to %s", group->name);
}

bool group_detach(const struct group *group) {
  if (setsockopt(group->descriptor, SOL_SOCKET, SO_DETACH_REUSEPORT_BPF, &(int){0}, sizeof(int)) ==
      0)
    return true;
  if (errno != ENOENT)
    fail_errno("cannot detach the program from %s", group->name);
  return false;
}
