# logs: the end of each log, few enough lines to fit in an answer from SSM.

import lib/server

command_logs() {
  local file failed_build
  runtime_fetch_log
  for file in "$STATE_DIR"/{provision/log,engine.log,server.log}; do logs_show "$file"; done
  for file in "$BUILDS_DIR"/*.log; do
    [[ -e ${file%.log}/.built || $failed_build -nt $file ]] || failed_build=$file
  done
  logs_show "$failed_build"
}

logs_show() {
  [[ -s $1 ]] || return 0
  printf '== %s\n' "$1"
  tail -n 60 "$1" | hide_secrets | tail -c 5000
}
