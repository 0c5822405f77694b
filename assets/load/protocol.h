// A version of HTTP: how a connection's queued requests become bytes, and bytes become responses.
#pragma once

#include "load/connection.h"

enum reading {
  READ_ON,
  // The server will close after the response that it has just completed.
  READ_LAST_RESPONSE,
  READ_MALFORMED,
  READ_UNREQUESTED,
  // The connection ended in the middle of a response.
  READ_CUT_OFF,
};

struct protocol {
  // Its name in a TLS handshake, and the words for bytes that it cannot read.
  const char *alpn, *malformed;
  // Called once for each request of the mix. Gives its `prepared`.
  const void *(*prepare)(const struct request *request, const struct options *options);
  // The next bytes to send, if any. They last until the next call for this connection.
  struct text (*output)(struct worker *worker, struct connection *connection);
  // Counts and finishes the exchanges that these bytes complete.
  enum reading (*receive)(struct worker *worker, struct connection *connection, struct text bytes,
                          int64_t now);
  // The server has closed, in an `orderly` way or not, with requests unanswered.
  enum reading (*end)(struct worker *worker, struct connection *connection, bool orderly);
  // Forgets the socket.
  void (*close)(struct worker *worker, struct connection *connection);
};

extern const struct protocol HTTP1_PROTOCOL, HTTP2_PROTOCOL;
