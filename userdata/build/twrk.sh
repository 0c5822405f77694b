# twrk, the article's fork of wrk.

import build/upstream/sources
upstream_depends_on twrk
BUILD_PROGRAM=bin/twrk

build_program() {
  local flags=()
  upstream_require compiler gcc make
  upstream_require unzip unzip
  os_load
  # The bundled OpenSSL needs Perl modules that newer systems leave out; Amazon Linux 2's own is too old.
  if [[ $OS_ID:$OS_VERSION == amzn:2 ]]; then
    upstream_require perl perl
  else
    [[ -f /usr/include/openssl/ssl.h ]] || os_install openssl
    flags=(WITH_OPENSSL=/usr)
  fi
  upstream_checkout twrk
  make -C twrk -j "$(nproc)" "${flags[@]}" VER="${PIN_COMMIT:0:12}"
  twrk_install
  twrk_try
  echo "$PIN_COMMIT" >version
}

# The two flags that twrk adds to wrk are unconfirmed at the pinned commit, so its usage text decides.
twrk_install() {
  mkdir bin
  twrk/twrk --help >bin/usage 2>&1 || (($? == 1)) || die "twrk was built, but does not run: $(<bin/usage)"
  [[ $(<bin/usage) == *Usage:*--connections* ]] ||
    die "twrk was built, but its usage text is not wrk's: $(<bin/usage)"
  cp twrk/twrk bin/twrk-upstream
  install -m 755 "$UPSTREAM/run-twrk.sh" bin/twrk
  twrk_note_flag twrk-pinning --pin-cpus 'its threads are pinned from outside as they start'
  twrk_note_flag twrk-warmup -D 'its warm-up is a run of its own, on other connections'
}

# twrk_note_flag NOTICE FLAG CONSEQUENCE
twrk_note_flag() {
  if grep -qwe "$2" bin/usage; then notice_clear "$1"; else notice_set "$1" "This twrk has no $2, so $3."; fi
}

# Runs a trial's command line once, so that a twrk which refuses it fails now and not in an experiment.
twrk_try() {
  local server flags=(-D 1 -d 1 --pin-cpus -t 1 -c 1 --latency -s requests.lua --timeout 5 -H 'Accept: */*')
  build_once tunelab-server OPTIMIZE=0 NATIVE=0 || die "$REASON"
  server=$REPLY
  { echo 'local mix = {}' && cat "$ASSETS/wrk/script.lua"; } >requests.lua
  unshare --net --pid --fork bash "$UPSTREAM/check-json.sh" "$server" \
    bin/twrk "${flags[@]}" http://127.0.0.1:8080/json >trial.txt 2>&1 &&
    grep -Eq '^Requests/sec: +[1-9]' trial.txt ||
    die "twrk was built, but does not run with ${flags[*]}: $(<trial.txt)"
}
