# The built-in server, which has every switch. One that is not about its build or its workers is its flag.

SERVER_SWITCHES=all

server_prepare() {
  server_build "${WANT[optimize]}" "${WANT['march-native']}" "${WANT[profile]}" || return
  local key cpus=$WORKER_CPUS
  # Unpinned workers may run anywhere.
  if [[ ${WANT[pinning]} == off ]]; then cpus=${CPUS[*]}; fi
  SERVER_COMMAND=("$REPLY" --port "$SERVER_PORT" --workers "$WORKER_COUNT" --cpus "${cpus// /,}")
  for key in "${!WANT[@]}"; do
    contains "$key" optimize march-native profile seccomp workers || SERVER_COMMAND+=("--$key" "${WANT[$key]}")
  done
}

# server_build OPTIMIZE NATIVE PROFILE, each on or off
server_build() {
  local -A bit=([on]=1 [off]=0)
  build_once tunelab-server "OPTIMIZE=${bit[$1]}" "NATIVE=${bit[$2]}" "PROFILE=${bit[$3]}"
}

server_ready() { server_answers_json 2>/dev/null && server_reports engine; }

# Its first line says what it was built with and what its workers do.
server_reports() {
  local pattern="listening on .* $1=([^[:space:]]+)"
  read_file "$SERVER_LOG" && [[ $REPLY =~ $pattern ]] && REPLY=${BASH_REMATCH[1]}
}

server_probe() {
  [[ $1:$2 == engine:io_uring || $1:$2 == epoll-busy-poll:[1-9]* ]] || return 0
  [[ $1:${WANT[seccomp]} != engine:on ]] ||
    fail "Docker's seccomp filter denies io_uring. Add +no-seccomp to the tuning." || return
  local verdict=$STATE_DIR/probe-$1-$BOOT_ID
  [[ -e $verdict ]] || server_try "$verdict" "--$1" "$2" || return
  read_file "$verdict"
  [[ $REPLY == listening* ]] || fail "${REPLY%%$'\n'*}"
}

# server_try LOG FLAG…: asks the kernel itself, whatever its version, by starting one worker on a spare port.
server_try() {
  server_build "${WANT[optimize]}" "${WANT['march-native']}" "${WANT[profile]}" || return
  : >"$1.new"
  detach_remembered "$STATE_DIR/probe.pid" "$1.new" "$REPLY" --bind 127.0.0.1 --port 0 --workers 1 "${@:2}"
  wait_until 30 test -s "$1.new" || echo "tunelab-server ${*:2} did not start." >"$1.new"
  process_stop "$STATE_DIR/probe.pid" && mv "$1.new" "$1"
}
