#include "load/options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/arguments.h"
#include "common/clock.h"
#include "common/fail.h"
#include "load/engine.h"
#include "load/file.h"
#include "load/help.h"
#include "load/protocol.h"
#include "load/units.h"

#define DAY (24 * HOUR)
enum { MOST_THREADS = 1024, MOST_CONNECTIONS = 1000000, DEEPEST_PIPELINE = 1024 };
enum { MOST_IN_FLIGHT = 16000000 };

enum long_flag {
  PIPELINE = 256,
  CHURN,
  FAST_OPEN,
  THINK,
  HTTP2,
  PIN_CPUS,
  ENGINE,
  START_AT,
  TURNS,
  STEP,
  JSON,
  ARRIVALS,
  SEED,
  SPIN,
  MAX_LAG,
  VARIABLE,
  KEEP,
  REQUEST,
  NAME,
  METHOD,
  BODY,
  BODY_FILE,
  EXPECT_STATUS,
  EXPECT_BODY,
  EXPECT_BODY_FILE,
};

static const char LETTERS[] = ":t:c:d:D:T:R:H:s:Lvh";
static const struct option FLAGS[] = {
    {"threads", required_argument, NULL, 't'},
    {"connections", required_argument, NULL, 'c'},
    {"duration", required_argument, NULL, 'd'},
    {"warmup", required_argument, NULL, 'D'},
    {"timeout", required_argument, NULL, 'T'},
    {"rate", required_argument, NULL, 'R'},
    {"header", required_argument, NULL, 'H'},
    {"script", required_argument, NULL, 's'},
    {"latency", no_argument, NULL, 'L'},
    {"version", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"pipeline", required_argument, NULL, PIPELINE},
    {"churn", no_argument, NULL, CHURN},
    {"fast-open", no_argument, NULL, FAST_OPEN},
    {"think", required_argument, NULL, THINK},
    {"http2", no_argument, NULL, HTTP2},
    {"pin-cpus", no_argument, NULL, PIN_CPUS},
    {"engine", required_argument, NULL, ENGINE},
    {"start-at", required_argument, NULL, START_AT},
    {"turns", no_argument, NULL, TURNS},
    {"step", required_argument, NULL, STEP},
    {"json", no_argument, NULL, JSON},
    {"arrivals", required_argument, NULL, ARRIVALS},
    {"seed", required_argument, NULL, SEED},
    {"spin", required_argument, NULL, SPIN},
    {"max-lag", required_argument, NULL, MAX_LAG},
    {"variable", required_argument, NULL, VARIABLE},
    {"keep", required_argument, NULL, KEEP},
    {"request", required_argument, NULL, REQUEST},
    {"name", required_argument, NULL, NAME},
    {"method", required_argument, NULL, METHOD},
    {"body", required_argument, NULL, BODY},
    {"body-file", required_argument, NULL, BODY_FILE},
    {"expect-status", required_argument, NULL, EXPECT_STATUS},
    {"expect-body", required_argument, NULL, EXPECT_BODY},
    {"expect-body-file", required_argument, NULL, EXPECT_BODY_FILE},
    {0},
};

static int64_t parse_start(const char *text) {
  char *end;
  double seconds = strtod(text, &end), now = (double)clock_read(CLOCK_REALTIME) / SECOND;
  if (*end || !(seconds > now - 3600 && seconds < now + 3600))
    fail_usage("--start-at takes Unix seconds within an hour of now (%.0f), not '%s'", now, text);
  return (int64_t)(seconds * SECOND);
}

static void read_request_flag(struct request *request, int flag, const char *value) {
  struct response_expectation *expected = &request->expected;
  switch (flag) {
  case 'H':
    request_add_headers(request, value);
    break;
  case NAME:
    request->name = value;
    break;
  case METHOD:
    request_set_method(request, value);
    break;
  case BODY:
    request->body = (struct text){value, strlen(value)};
    break;
  case BODY_FILE:
    request->body = file_read("--body-file", value);
    break;
  case EXPECT_STATUS:
    request->expected_status = (int)argument_number("--expect-status", value, 200, 999);
    break;
  case EXPECT_BODY:
    expected->body = value;
    expected->body_length = strlen(value);
    break;
  case EXPECT_BODY_FILE: {
    struct text file = file_read("--expect-body-file", value);
    expected->body = file.start;
    expected->body_length = file.length;
    break;
  }
  }
}

static void read_open_loop_flag(struct options *options, int flag, const char *value) {
  if (flag == 'R')
    options->rate = units_parse_rate("-R", value, 0.01, 1e8);
  else if (flag == ARRIVALS)
    options->poisson = !argument_is("--arrivals", value, "even", "poisson");
  else if (flag == SEED)
    options->seed = (uint64_t)argument_number("--seed", value, 0, LONG_MAX);
  else if (flag == SPIN)
    options->spin = units_parse_time("--spin", value, 0, SECOND);
  else if (flag == MAX_LAG)
    options->max_lag = units_parse_time("--max-lag", value, MICROSECOND, HOUR);
}

static void read_load_flag(struct options *options, int flag, const char *value) {
  if (flag == 't')
    options->threads = units_parse_count("-t", value, MOST_THREADS);
  else if (flag == 'c')
    options->connections = units_parse_count("-c", value, MOST_CONNECTIONS);
  else if (flag == 'd')
    options->duration = units_parse_time("-d", value, MILLISECOND, DAY);
  else if (flag == 'D')
    options->warmup = units_parse_time("-D", value, 0, DAY);
  else if (flag == 'T')
    options->timeout = units_parse_time("--timeout", value, MILLISECOND, HOUR);
  else if (flag == THINK)
    options->think = units_parse_time("--think", value, 0, HOUR);
  else if (flag == STEP)
    options->step = units_parse_time("--step", value, 10 * MILLISECOND, HOUR);
  else if (flag == PIPELINE)
    options->pipeline = units_parse_count("--pipeline", value, DEEPEST_PIPELINE);
  else if (flag == START_AT)
    options->start_at = parse_start(value);
  else if (flag == HTTP2)
    options->protocol = &HTTP2_PROTOCOL;
  else if (flag == ENGINE)
    options->engine =
        argument_is("--engine", value, "epoll", "io_uring") ? &EPOLL_ENGINE : &URING_ENGINE;
  options->churn |= flag == CHURN;
  options->fast_open |= flag == FAST_OPEN;
  options->pin_cpus |= flag == PIN_CPUS;
  options->print_percentiles |= flag == 'L';
  options->turns |= flag == TURNS;
  options->json |= flag == JSON || flag == TURNS;
}

static void read_final_flag(int flag, const char *value) {
  if (flag == 's')
    fail_usage("cannot run the Lua script '%s': use wrk (--load wrk), or --request, --body and "
               "--pipeline",
               value);
  if (flag != 'h' && flag != 'v')
    return;
  fputs(flag == 'h' ? HELP : "tunelab-load 1\n", stdout);
  exit(0);
}

static struct request *add_request(struct options *options, const struct request *shared) {
  if (options->request_count == OPTIONS_MOST_REQUESTS)
    fail_usage("a mix can have at most %d requests", OPTIONS_MOST_REQUESTS);
  struct request *request = &options->requests[options->request_count];
  *request = *shared;
  request->index = options->request_count++;
  return request;
}

static void add_variable(struct options *options, struct variable given) {
  if (options->variable_count == MOST_VARIABLES)
    fail_usage("there can be at most %d variables", MOST_VARIABLES);
  struct variable *variable = &options->variables[options->variable_count];
  *variable = given;
  for (; variable->index < options->variable_count; variable->index++)
    if (text_equals(options->variables[variable->index].name, variable->name))
      fail_usage("the variable '%.*s' repeats a name: give each its own", (int)given.name.length,
                 given.name.start);
  options->variable_count++;
}

static void read_variable_flag(struct options *options, int flag, const char *definition) {
  struct variable variable = {.source = options->request_count - 1};
  if (flag == VARIABLE) {
    variable_parse(&variable, definition);
  } else if (options->request_count) {
    variable_parse_field(&variable, definition);
    options->requests[variable.source].keeps = true;
  } else {
    fail_usage("--keep '%s' must follow the --request whose response it reads", definition);
  }
  add_variable(options, variable);
}

static void read_flags(struct options *options, int argc, char **argv) {
  struct request shared = {.weight = 1, .method = "GET"}, *request = &shared;
  for (int flag; (flag = argument_next(argc, argv, LETTERS, FLAGS)) != -1;) {
    if (flag == REQUEST) {
      request = add_request(options, &shared);
      request_set_line(request, optarg);
    }
    if (flag == VARIABLE || flag == KEEP)
      read_variable_flag(options, flag, optarg);
    read_final_flag(flag, optarg);
    read_load_flag(options, flag, optarg);
    read_open_loop_flag(options, flag, optarg);
    read_request_flag(request, flag, optarg);
  }
  if (!options->request_count)
    add_request(options, &shared);
}

static void check_combinations(const struct options *options) {
  if (options->connections < options->threads)
    fail_usage("-c %d leaves some of the %d threads without a connection: raise -c or lower -t",
               options->connections, options->threads);
  if (options->churn && options->pipeline > 1)
    fail_usage("--churn sends one request on each connection, so it cannot take --pipeline");
  if (options->turns && (options->duration || options->warmup || options->start_at))
    fail_usage("--turns reads its times from standard input: leave out -d, -D and --start-at");
  if (options->think && (options->rate || options->pipeline > 1))
    fail_usage("--think waits after each response, so it cannot take -R or --pipeline");
  if (options->step && !options->turns)
    fail_usage("--step divides turns: add --turns");
  if (options->poisson && !options->rate)
    fail_usage("--arrivals poisson needs a rate: add -R");
  if ((int64_t)options->connections * options->pipeline > MOST_IN_FLIGHT)
    fail_usage("-c %d with --pipeline %d is over the limit of %d requests in flight",
               options->connections, options->pipeline, MOST_IN_FLIGHT);
}

static void prepare_requests(struct options *options) {
  struct request *requests = options->requests, *end = requests + options->request_count;
  for (struct request *request = requests; request < end; request++)
    request_complete(request, &options->target, options->variables, options->variable_count);
  options->has_users = flow_prepare(&options->flow, requests, options->request_count,
                                    options->variables, options->variable_count);
  if (options->has_users && options->pipeline > 1)
    fail_usage("in a flow each connection awaits its response, so it cannot take --pipeline");
  for (struct request *request = requests; request < end; request++) {
    if (options->has_users)
      request_take_cookies(request);
    request->prepared = options->protocol->prepare(request, options);
  }
}

void options_parse(struct options *options, int argc, char **argv) {
  options->connections = 10;
  options->protocol = &HTTP1_PROTOCOL;
  options->pipeline = 1;
  options->timeout = 2 * SECOND;
  options->spin = 250 * MICROSECOND;
  options->max_lag = 50 * MILLISECOND;
  options->seed = (uint64_t)clock_read(CLOCK_REALTIME);
  read_flags(options, argc, argv);
  if (!options->threads)
    options->threads = options->connections > 1 ? 2 : 1;
  if (optind == argc)
    fail_usage("give a URL, such as http://127.0.0.1:8080/json");
  if (optind + 1 < argc)
    fail_usage("give one URL, not '%s' and '%s'; --request mixes paths", argv[optind],
               argv[optind + 1]);
  check_combinations(options);
  if (!options->duration)
    options->duration = 10 * SECOND;
  if (!options->engine)
    options->engine = engine_uring_works() ? &URING_ENGINE : &EPOLL_ENGINE;
  target_parse(&options->target, argv[optind]);
  prepare_requests(options);
}
