#include "load/user.h"

#include "common/clock.h"
#include "common/fail.h"
#include "load/worker.h"

// Inlined, what is called for each request would slow the loads that have no users.
#define APART __attribute__((noinline))

enum { LONGEST_HEAD_START = 64 };

struct user *user_open(struct worker *worker, int index) {
  const struct options *options = worker->options;
  struct user *user = allocate(1, sizeof *user);
  int number = index * options->threads + worker->index;
  user->memory.connection = number;
  user->memory.fields = allocate(options->variable_count + 1, sizeof *user->memory.fields);
  user->place = flow_first_place(&options->flow, number, options->connections);
  user->once = flow_next_once(&options->flow, NULL);
  if (options->think && options->flow.is_ordered)
    user->head_start = number % (int)earlier(options->flow.requests_in_pass, LONGEST_HEAD_START);
  worker->starting_users += user_is_starting(user);
  return user;
}

static bool is_kept_from(const struct variable *variable, const struct request *request) {
  return variable->kind == VARIABLE_FIELD && variable->source == request->index;
}

static void forget_fields(const struct options *options, struct user *user,
                          const struct request *request) {
  for (int index = 0; request->keeps && index < options->variable_count; index++)
    if (is_kept_from(&options->variables[index], request))
      user->memory.fields[index].is_known = false;
}

static bool knows_needs(const struct user *user, const struct request *request) {
  for (int index = 0; index < request->need_count; index++)
    if (!user->memory.fields[request->needs[index]->index].is_known)
      return false;
  return true;
}

// The first request with a weight needs only what the user learnt at its start, so this ends.
APART const struct request *user_next_request(struct worker *worker, struct user *user) {
  const struct request *request = user->once;
  if (request)
    return request;
  do {
    request = flow_next(&worker->options->flow, &user->place);
    forget_fields(worker->options, user, request);
  } while (!knows_needs(user, request));
  return request;
}

void user_begin_request(struct worker *worker, struct user *user, const struct request *request) {
  worker->draws.memory = &user->memory;
  reply_begin(&user->reply, request->keeps);
}

static bool keep_fields(struct worker *worker, struct user *user, const struct request *request) {
  const struct options *options = worker->options;
  for (int index = 0; request->keeps && index < options->variable_count; index++) {
    const struct variable *variable = &options->variables[index];
    struct field *field = &user->memory.fields[index];
    if (!is_kept_from(variable, request))
      continue;
    const char *fault = reply_field(&user->reply, &user->memory.cookies, variable, &field->value);
    field->is_known = !fault;
    if (fault) {
      tally_error(&worker->tally, request, ERROR_BODY, 0);
      tally_flow_failure(&worker->tally, "in the response to %s, \"%s\" %s", request->name,
                         variable->field, fault);
      return false;
    }
  }
  return true;
}

APART bool user_take_response(struct worker *worker, struct user *user,
                              const struct request *request, int status, const struct body *body) {
  reply_set_cookies(&user->reply, &user->memory.cookies);
  bool has_status = request_expects(request, status);
  bool is_good = has_status && !body->differs && keep_fields(worker, user, request);
  if (!user_is_starting(user))
    return true;
  if (!user->once) {
    user->head_start--;
  } else if (is_good) {
    user->once = flow_next_once(&worker->options->flow, request);
  } else if (!has_status || body->differs) {
    tally_check(&worker->tally, request, status, body);
    tally_flow_failure(&worker->tally, "%s, which each connection sends once, returned %d%s",
                       request->name, status, has_status ? " with an unexpected body" : "");
  }
  worker->starting_users -= !user_is_starting(user);
  worker->run->user_started_at = clock_now();
  return false;
}
