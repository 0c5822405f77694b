// Takes the place of http2.c in a build without nghttp2.
#include "common/fail.h"
#include "load/protocol.h"

static const void *refuse(const struct request *request, const struct options *options) {
  (void)request, (void)options;
  fail("this build has no HTTP/2: install the headers of nghttp2 (libnghttp2-dev or "
       "libnghttp2-devel) and rebuild");
}

const struct protocol HTTP2_PROTOCOL = {.prepare = refuse};
