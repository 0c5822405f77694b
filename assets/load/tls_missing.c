// Takes the place of tls.c in a build without OpenSSL.
#include "common/fail.h"
#include "load/tls.h"

static void refuse(const struct options *options) {
  fail("'%s' needs TLS, which this build lacks: install the headers of OpenSSL 1.1.1 or later "
       "(libssl-dev or openssl-devel) and rebuild",
       options->target.url);
}

const struct tls_layer TLS = {.prepare = refuse};
