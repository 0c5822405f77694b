#include "load/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/arguments.h"
#include "common/fail.h"

enum { LARGEST_BATCH = 256 << 10, HEAVIEST_WEIGHT = 1000000 };

static const char TOKEN[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~";

void request_set_method(struct request *request, const char *method) {
  if (!*method || method[strspn(method, TOKEN)])
    fail_usage("'%s' is not an HTTP method: use one such as GET or POST", method);
  if (strpbrk(method, "abcdefghijklmnopqrstuvwxyz"))
    fail_usage("servers tell '%s' from its upper-case form: write the method in capitals", method);
  request->method = method;
}

void request_set_line(struct request *request, const char *line) {
  char *weight, *method, *path, extra;
  if (sscanf(line, "%ms %ms %ms %c", &weight, &method, &path, &extra) != 3 || *path != '/')
    fail_usage("--request takes a weight, a method and a path, like '3 GET /json', not '%s'", line);
  request->weight = (int)argument_number("a request's weight", weight, 1, HEAVIEST_WEIGHT);
  request_set_method(request, method);
  request->path = path;
  request->name = NULL;
  request->shared_header_count = request->header_count;
  free(weight);
}

// Whether `header` has the name that starts `other`, which includes the colon.
static bool same_name(const char *header, const char *other) {
  return strncasecmp(header, other, strcspn(other, ":") + 1) == 0;
}

void request_add_header(struct request *request, const char *header) {
  size_t name_length = strspn(header, TOKEN);
  if (!name_length || header[name_length] != ':' || strpbrk(header, "\r\n"))
    fail_usage("-H takes one line like 'Name: value', not '%s'", header);
  if (request->header_count == REQUEST_MOST_HEADERS)
    fail_usage("a request can have at most %d headers", REQUEST_MOST_HEADERS);
  request->headers[request->header_count++] = header;
}

// The value of the last header of that name from index `first` on, or NULL.
static const char *find_header(const struct request *request, const char *name, int first) {
  for (int index = request->header_count - 1; index >= first; index--)
    if (same_name(request->headers[index], name))
      return strchr(request->headers[index], ':') + 1;
  return NULL;
}

static bool method_is_one_of(const struct request *request, const char *const *methods) {
  while (*methods && strcmp(*methods, request->method) != 0)
    methods++;
  return *methods;
}

static void write_headers(FILE *out, const struct request *request, bool churn) {
  int own = request->shared_header_count;
  for (int index = 0; index < request->header_count; index++) {
    const char *header = request->headers[index];
    bool replaced = (index < own && find_header(request, header, own)) ||
                    (churn && same_name(header, "Connection:"));
    if (!replaced)
      fprintf(out, "%s\r\n", header);
  }
  if (churn)
    fputs("Connection: close\r\n", out);
}

static void write_content_length(FILE *out, const struct request *request) {
  const char *stated = find_header(request, "Content-Length:", 0);
  if (stated && strtoull(stated, NULL, 10) != request->body_length)
    fail_usage("'Content-Length:%s' is not the body's %zu bytes: leave that header out", stated,
               request->body_length);
  if (stated || find_header(request, "Transfer-Encoding:", 0))
    return;
  if (request->body || method_is_one_of(request, (const char *[]){"POST", "PUT", "PATCH", NULL}))
    fprintf(out, "Content-Length: %zu\r\n", request->body_length);
}

static void repeat(struct request *request, int pipeline) {
  size_t fitting = LARGEST_BATCH / request->length + 1;
  request->copies = fitting < (size_t)pipeline ? (int)fitting : pipeline;
  char *batch = allocate(request->copies, request->length);
  for (int copy = 0; copy < request->copies; copy++)
    memcpy(batch + copy * request->length, request->bytes, request->length);
  free(request->bytes);
  request->bytes = batch;
}

void request_render(struct request *request, const struct target *target, int pipeline,
                    bool churn) {
  if (!request->path)
    request->path = target->path;
  if (!request->name &&
      asprintf((char **)&request->name, "%s %s", request->method, request->path) < 0)
    fail_errno("cannot name the request");
  FILE *out = open_memstream(&request->bytes, &request->length);
  if (!out)
    fail_errno("cannot build the request");
  fprintf(out, "%s %s HTTP/1.1\r\n", request->method, request->path);
  if (!find_header(request, "Host:", 0))
    fprintf(out, "Host: %s\r\n", target->authority);
  write_headers(out, request, churn);
  write_content_length(out, request);
  fputs("\r\n", out);
  if (request->body)
    fwrite(request->body, 1, request->body_length, out);
  if (fclose(out) != 0)
    fail_errno("cannot build the request");
  repeat(request, pipeline);

  request->expected.headers_only = strcmp(request->method, "HEAD") == 0;
  if (request->expected.headers_only)
    request->expected.body = NULL;
  request->idempotent = method_is_one_of(
      request, (const char *[]){"GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE", NULL});
}

const char *request_read_file(const char *flag, const char *path, size_t *length) {
  FILE *file = fopen(path, "rb");
  // Pages that the file doesn't reach are never touched, so they cost nothing.
  char *bytes = allocate(REQUEST_LARGEST_BODY + 1, 1);
  *length = file ? fread(bytes, 1, REQUEST_LARGEST_BODY + 1, file) : 0;
  if (!file || ferror(file))
    fail_usage("%s cannot read '%s': %s", flag, path, strerror(errno));
  if (*length > REQUEST_LARGEST_BODY)
    fail_usage("%s '%s' is over the limit of %d MiB", flag, path, REQUEST_LARGEST_BODY >> 20);
  fclose(file);
  return bytes;
}
