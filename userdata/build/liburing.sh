# liburing 2.5, as a static library. Amazon Linux 2023 packages 2.0, which is too old for our io_uring engines.

import build/upstream/sources
upstream_depends_on liburing
BUILD_PROGRAM=prefix

build_program() {
  local prefix=$PWD/prefix
  upstream_checkout liburing
  cd liburing || exit
  ./configure --prefix="$prefix" --libdir="$prefix/lib" --libdevdir="$prefix/lib" --mandir="$prefix/man"
  make -j "$(nproc)" install ENABLE_SHARED=0
}
