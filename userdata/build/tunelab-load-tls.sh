# tunelab-load with TLS and HTTP/2. Their libraries are installed only for a workload that needs them.

import lib/built-in
built_in load
BUILD_PROGRAM=tunelab-load

build_program() {
  { has cc && has make; } || os_install compiler
  has_header openssl/ssl.h || os_install openssl
  has_header nghttp2/nghttp2.h || os_install nghttp2
  cc -fsyntax-only -Werror=implicit-function-declaration "$ASSETS/common/probes/openssl.c" ||
    die "tunelab-load needs OpenSSL 1.1.1 or later for TLS, and this host's is older. Use a newer system, or --load h2load."
  make -C "$ASSETS" BUILD="$PWD" OPENSSL=1 NGHTTP2=1 load
}

has_header() {
  cc -E -xc - <<<"#include <$1>" &>/dev/null
}
