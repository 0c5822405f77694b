#include "server/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/arguments.h"
#include "common/fail.h"
#include "server/http/scan.h"
#include "server/placement.h"

static const char HELP[] =
    "Usage: tunelab-server [FLAG...]\n"
    "Serves /json and /plaintext over HTTP/1.1. The defaults are the tuned path.\n"
    "\n"
    "  --bind ADDRESS             IPv4 or IPv6 address (0.0.0.0)\n"
    "  --port N                   0 takes a free one (8080)\n"
    "  --workers N                worker processes (one for each CPU)\n"
    "  --cpus LIST                the workers' CPUs, such as 0-3,8 (all allowed)\n"
    "  --engine epoll|io_uring    (epoll)\n"
    "  --pinning on|off           pin each worker to its CPU (on)\n"
    "  --steering on|off          give a connection to the worker on the CPU that received it\n"
    "                             (on, unless workers share a CPU)\n"
    "  --io send-recv|read-write  the calls used on sockets (send-recv)\n"
    "  --idle-thread on|off       keep a sleeping second thread in each worker (off)\n"
    "  --epoll-busy-poll USECS    poll the NIC before sleeping; Linux 6.9 (0)\n"
    "  --delay-us N               spin for each request, to be slower on purpose (0)\n"
    "  --idle-timeout SECONDS     close a connection that makes no progress (60)\n"
    "  --version, --help\n"
    "\n"
    "SIGUSR1 prints each worker's counts. SIGTERM and SIGINT print them and stop.\n";

enum flag {
  BIND = 256,
  PORT,
  WORKERS,
  CPUS,
  ENGINE,
  PINNING,
  STEERING,
  IO,
  IDLE_THREAD,
  BUSY_POLL,
  DELAY,
  IDLE_TIMEOUT,
  VERSION,
};

static const struct option FLAGS[] = {
    {"bind", required_argument, NULL, BIND},
    {"port", required_argument, NULL, PORT},
    {"workers", required_argument, NULL, WORKERS},
    {"cpus", required_argument, NULL, CPUS},
    {"engine", required_argument, NULL, ENGINE},
    {"pinning", required_argument, NULL, PINNING},
    {"steering", required_argument, NULL, STEERING},
    {"io", required_argument, NULL, IO},
    {"idle-thread", required_argument, NULL, IDLE_THREAD},
    {"epoll-busy-poll", required_argument, NULL, BUSY_POLL},
    {"delay-us", required_argument, NULL, DELAY},
    {"idle-timeout", required_argument, NULL, IDLE_TIMEOUT},
    {"version", no_argument, NULL, VERSION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

// Flags whose defaults depend on other flags.
struct wishes {
  const char *cpus;
  int workers;
  bool has_steering;
};

static const char *on_off(bool value) {
  return value ? "on" : "off";
}

static void print_build(void) {
  printf(" optimize=%s march-native=%s profile=%s parser=%s", on_off(BUILD_OPTIMIZE),
         on_off(BUILD_NATIVE), on_off(BUILD_PROFILE), SCAN_NAME);
}

static void print_version(void) {
  printf("tunelab-server");
  print_build();
  printf(" engines=%s\n", HAVE_LIBURING ? "epoll,io_uring" : "epoll");
}

static void read_flag(int flag, struct options *options, struct wishes *wishes) {
  switch (flag) {
  case BIND:
    options->bind = optarg;
    break;
  case PORT:
    options->port = argument_number("--port", optarg, 0, 65535);
    break;
  case WORKERS:
    wishes->workers = argument_number("--workers", optarg, 1, CPU_SETSIZE);
    break;
  case CPUS:
    wishes->cpus = optarg;
    break;
  case ENGINE:
    options->engine =
        argument_is("--engine", optarg, "epoll", "io_uring") ? ENGINE_EPOLL : ENGINE_IO_URING;
    break;
  case PINNING:
    options->pinning = argument_is("--pinning", optarg, "on", "off");
    break;
  case STEERING:
    options->steering = argument_is("--steering", optarg, "on", "off");
    wishes->has_steering = true;
    break;
  case IO:
    options->read_write = !argument_is("--io", optarg, "send-recv", "read-write");
    break;
  case IDLE_THREAD:
    options->idle_thread = argument_is("--idle-thread", optarg, "on", "off");
    break;
  case BUSY_POLL:
    options->busy_poll_us = argument_number("--epoll-busy-poll", optarg, 0, 10000);
    break;
  case DELAY:
    options->delay_us = argument_number("--delay-us", optarg, 0, 1000000);
    break;
  case IDLE_TIMEOUT:
    options->idle_timeout_seconds = argument_number("--idle-timeout", optarg, 1, 86400);
    break;
  case VERSION:
    print_version();
    exit(0);
  default:
    fputs(HELP, stdout);
    exit(0);
  }
}

void options_read(int argc, char **argv, struct options *options) {
  *options = (struct options){
      .bind = "0.0.0.0", .port = 8080, .pinning = true, .idle_timeout_seconds = 60};
  struct wishes wishes = {0};
  for (int flag; (flag = argument_next(argc, argv, ":h", FLAGS)) != -1;)
    read_flag(flag, options, &wishes);
  if (optind < argc)
    fail_usage("unexpected argument '%s'", argv[optind]);

  placement_read_cpus(wishes.cpus, &options->cpus);
  placement_spread(&options->cpus, wishes.workers, &options->workers);
  bool can_steer = options->workers.count <= options->cpus.count;
  if (!wishes.has_steering)
    options->steering = can_steer;
  if (options->steering && !can_steer)
    fail_usage("--steering on feeds one worker on each CPU, so some of %d workers on %d CPUs would "
               "get nothing: use fewer workers or --steering off",
               options->workers.count, options->cpus.count);
}

void options_print(const struct options *options) {
  printf(" engine=%s workers=%d cpus=", options->engine == ENGINE_EPOLL ? "epoll" : "io_uring",
         options->workers.count);
  for (int index = 0; index < options->workers.count; index++)
    printf("%s%d", index ? "," : "", options->workers.ids[index]);
  printf(" pinning=%s steering=%s io=%s idle-thread=%s epoll-busy-poll=%d delay-us=%d",
         on_off(options->pinning), on_off(options->steering),
         options->read_write ? "read-write" : "send-recv", on_off(options->idle_thread),
         options->busy_poll_us, options->delay_us);
  print_build();
}
