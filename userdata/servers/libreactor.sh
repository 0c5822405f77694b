# The article's server. It takes no arguments, so each switch is a build of its own, and it starts
# one pinned worker for each CPU that it is allowed.

SERVER_SWITCHES='workers optimize march-native steering'
SERVER_FIXED=(['pinning']=on ['io']=send-recv ['idle-thread']=off)
# When it cannot bind its port, it hangs.
SERVER_START_SECONDS=30

server_prepare() {
  ((SERVER_PORT == 8080)) || fail 'libreactor listens only on port 8080.' || return
  local -A bit=([on]=1 [off]=0)
  build_once libreactor "OPTIMIZE=${bit[${WANT[optimize]}]}" "NATIVE=${bit[${WANT['march-native']}]}" \
    "STEERING=${bit[${WANT[steering]}]}" "PROFILE=${bit[${WANT[profile]}]}" || return
  SERVER_COMMAND=(taskset --cpu-list "$WORKER_CPUS" "$REPLY")
}
