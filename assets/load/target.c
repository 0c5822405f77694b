#include "load/target.h"

#include <netdb.h>
#include <string.h>
#include <strings.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/arguments.h"
#include "common/fail.h"

static char *copy(const char *prefix, const char *text, size_t length) {
  char *joined = allocate(strlen(prefix) + length + 1, 1);
  memcpy(stpcpy(joined, prefix), text, length);
  return joined;
}

static void split_authority(struct target *target) {
  bool bracketed = target->authority[0] == '[';
  const char *host = target->authority + bracketed;
  size_t length = strcspn(host, bracketed ? "]" : ":");
  const char *rest = host + length + (bracketed && host[length]);
  if (!length || (bracketed && !host[length]) || (*rest && *rest != ':'))
    fail_usage("'%s' has no valid host: write it like http://10.0.0.1:8080/ or http://[::1]:8080/",
               target->url);
  target->host = copy("", host, length);
  target->port = *rest ? copy("", rest + 1, strlen(rest + 1)) : target->secure ? "443" : "80";
  argument_number("the URL's port", target->port, 1, 65535);
}

void target_parse(struct target *target, const char *url) {
  target->secure = strncasecmp(url, "https://", 8) == 0;
  if (!target->secure && strncasecmp(url, "http://", 7) != 0)
    fail_usage("'%s' is not an http URL: write it like http://127.0.0.1:8080/json", url);
  for (const char *at = url; *at; at++)
    if ((unsigned char)*at <= ' ')
      fail_usage("'%s' holds a space or a control character: percent-encode it, as in %%20", url);
  const char *authority = strstr(url, "//") + 2, *path = authority + strcspn(authority, "/?#");
  target->url = url;
  target->authority = copy("", authority, (size_t)(path - authority));
  target->path = copy(*path == '/' ? "" : "/", path, strcspn(path, "#"));
  if (strchr(target->authority, '@'))
    fail_usage("the URL holds a user name: send it with -H 'Authorization: Basic ...' instead");
  split_authority(target);
}

static bool accepts(const struct addrinfo *candidate) {
  int probe = socket(candidate->ai_family, SOCK_STREAM, 0);
  if (probe < 0)
    return false;
  struct timeval patience = {.tv_sec = 2};
  bool accepted = setsockopt(probe, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
                  connect(probe, candidate->ai_addr, candidate->ai_addrlen) == 0;
  close(probe);
  return accepted;
}

void target_resolve(struct target *target) {
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
  int error = getaddrinfo(target->host, target->port, &hints, &found);
  if (error)
    fail("cannot resolve '%s': %s", target->host, gai_strerror(error));
  const struct addrinfo *chosen = found;
  while (chosen->ai_next && !accepts(chosen))
    chosen = chosen->ai_next;
  memcpy(&target->address, chosen->ai_addr, chosen->ai_addrlen);
  target->address_length = chosen->ai_addrlen;
  freeaddrinfo(found);
}
