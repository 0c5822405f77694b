// The URL under test.
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

struct target {
  const char *url;
  bool secure;
  // `authority` is the Host header's value; `host` has no brackets.
  char *authority, *host, *port, *path;
  struct sockaddr_storage address;
  socklen_t address_length;
};

// A usage error unless `url` is an http or https URL.
void target_parse(struct target *target, const char *url);

// Finds the address. Of several, it takes the first that accepts a connection.
void target_resolve(struct target *target);
