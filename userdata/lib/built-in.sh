# built_in FOLDER: the recipe of a program in assets/FOLDER. OPTIMIZE, NATIVE and PROFILE choose a variant.
built_in() {
  BUILT_IN=$1
  BUILD_SOURCES=("$ASSETS/Makefile" "$ASSETS"/{common,"$1"}/{,*/}*.{c,h,mk})
}

build_program() {
  { has cc && has make; } || os_install compiler
  [[ $BUILT_IN != server && $BUILT_IN != load ]] || provide_liburing
  # make cannot take a path with a space, and this one to the current folder has none.
  make -C "$ASSETS" BUILD="/proc/$$/cwd" OPTIMIZE="${OPTIMIZE:-1}" NATIVE="${NATIVE:-1}" PROFILE="${PROFILE:-0}" "$BUILT_IN"
}

# Amazon Linux 2023 packages a liburing that is too old, so one is built.
provide_liburing() {
  os_load
  [[ $OS_ID:$OS_VERSION == amzn:2023 ]] && whole_host || return 0
  if build_once liburing; then
    export CFLAGS="-I$REPLY/include $CFLAGS" LDFLAGS="-L$REPLY/lib $LDFLAGS"
    notice_clear liburing
  else
    say "$REASON"
    notice_set liburing "liburing could not be built on the $ROLE, so io_uring is unavailable. See \`tunelab logs\`."
  fi
}
