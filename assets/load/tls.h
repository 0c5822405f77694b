// TLS over bytes in memory, so that either engine can carry it. Certificates are not checked.
#pragma once

#include "load/options.h"

enum tls_result { TLS_DONE, TLS_WAITING, TLS_CLOSED, TLS_FAILED };

// One connection's session.
struct tls;

struct tls_layer {
  // Once, before the threads start. A build without OpenSSL has only this, and it fails.
  void (*prepare)(const struct options *options);
  struct tls *(*open)(void);
  void (*close)(struct tls *tls);

  // Takes bytes from the socket, for the next two to work on.
  void (*receive)(struct tls *tls, struct text bytes);
  enum tls_result (*shake_hands)(struct tls *tls);
  // TLS_DONE gives one record's bytes, which last until the thread's next call.
  enum tls_result (*decrypt)(struct tls *tls, struct text *plain);

  // The next bytes for the socket, which last until the next call. A large `plain` is encrypted a
  // part at a time. While `has_unsent`, it must stay, and no other may be given.
  struct text (*encrypt)(struct tls *tls, struct text plain);
  bool (*has_unsent)(const struct tls *tls);

  // The reason for the first TLS_FAILED of the run.
  const char *first_failure;
};

extern const struct tls_layer TLS;
